# A master and two workers add up their ranks.
apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata:
  name: allreduce
spec:
  pytorchReplicaSpecs:
    Master:
      template: &template
        spec:
          containers:
            - name: pytorch
              image: pytorch/pytorch
              command:
                - python
                - -c
                - |
                  import torch, torch.distributed as dist
                  dist.init_process_group("gloo")
                  total = torch.tensor(dist.get_rank())
                  dist.all_reduce(total)
                  print(f"rank {dist.get_rank()} of {dist.get_world_size()}: sum {total.item()}")
                  dist.destroy_process_group()
    Worker:
      replicas: 2
      template: *template
