# Two to four workers under torchrun, scaled by their use of CPU.
apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata:
  name: elastic
spec:
  nprocPerNode: "2"
  elasticPolicy:
    minReplicas: 2
    maxReplicas: 4
    maxRestarts: 10
    metrics:
      - type: Resource
        resource:
          name: cpu
          target: {type: Utilization, averageUtilization: 80}
  pytorchReplicaSpecs:
    Worker:
      replicas: 2
      template:
        spec:
          containers:
            - name: pytorch
              image: my-trainer
              command: [torchrun, train.py]
              resources:
                requests: {cpu: 2}
