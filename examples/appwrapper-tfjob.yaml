# A TFJob and its ConfigMap, retried and deleted as one. The workers land in one rack, in rank
# order. Each prints what it was given, and needs no TensorFlow.
apiVersion: workload.codeflare.dev/v1beta2
kind: AppWrapper
metadata:
  name: wrapped
  annotations:
    workload.codeflare.dev.appwrapper/retryLimit: "2"
    workload.codeflare.dev.appwrapper/retryPausePeriodDuration: 10s
spec:
  components:
    - template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: wrapped
        data:
          EPOCHS: "3"
    - template:
        apiVersion: kubeflow.org/v1
        kind: TFJob
        metadata:
          name: wrapped
        spec:
          successPolicy: AllWorkers
          tfReplicaSpecs:
            Worker:
              replicas: 2
              template:
                metadata:
                  annotations:
                    kueue.x-k8s.io/podset-required-topology: topology.jobmuster.dev/rack
                spec:
                  containers:
                    - name: tensorflow
                      image: python:3.13-slim
                      command:
                        - python
                        - -c
                        - import os; print(os.environ['EPOCHS'], os.environ['TF_CONFIG'])
                      envFrom:
                        - configMapRef: {name: wrapped}
                      resources:
                        requests: {cpu: 5}
