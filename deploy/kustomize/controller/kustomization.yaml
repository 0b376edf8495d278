apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [generated.yaml]
images:
  # No image is published. Name your build of the Dockerfile here, or in an overlay.
  - name: registry.invalid/jobmuster
    newName: registry.invalid/jobmuster
