# Apart from the controller, since deleting a CRD deletes every object of its kind.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [generated.yaml]
