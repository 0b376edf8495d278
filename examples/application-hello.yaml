# An Application and its two components. Watch with: kubectl describe application hello
apiVersion: app.k8s.io/v1beta1
kind: Application
metadata:
  name: hello
spec:
  descriptor: {type: training, version: "1.0"}
  selector:
    matchLabels: {app.kubernetes.io/part-of: hello}
  componentKinds:
    - {group: "", kind: ConfigMap}
    - {group: batch, kind: Job}
  addOwnerRef: true
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: hello-settings
  labels: {app.kubernetes.io/part-of: hello}
data:
  epochs: "3"
---
apiVersion: batch/v1
kind: Job
metadata:
  name: hello-prepare
  labels: {app.kubernetes.io/part-of: hello}
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - {name: prepare, image: "busybox:1.37", command: [echo, prepared]}
