# Each replica prints the TF_CONFIG that it was given. Needs no TensorFlow.
apiVersion: kubeflow.org/v1
kind: TFJob
metadata:
  name: hello
spec:
  successPolicy: AllWorkers
  tfReplicaSpecs:
    Worker:
      replicas: 2
      template:
        spec:
          containers:
            - name: tensorflow
              image: python:3.13-slim
              command: [python, -c, "import os; print(os.environ['TF_CONFIG'])"]
