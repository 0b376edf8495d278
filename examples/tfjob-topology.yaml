# A chief and three workers that start together in one rack, or not at all. The rack label is the
# sandbox's; on your own cluster use one of the controller's --topology-levels.
apiVersion: kubeflow.org/v1
kind: TFJob
metadata:
  name: one-rack
spec:
  tfReplicaSpecs:
    Chief:
      replicas: 1
      template: &template
        metadata:
          annotations:
            kueue.x-k8s.io/podset-required-topology: topology.jobmuster.dev/rack
            kueue.x-k8s.io/podset-group-name: trainers
        spec:
          containers:
            - name: tensorflow
              image: python:3.13-slim
              command: [python, -c, "import time; time.sleep(20)"]
              resources:
                limits:
                  nvidia.com/gpu: 2
    Worker:
      replicas: 3
      template: *template
