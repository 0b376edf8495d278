apiVersion: v2
name: jobmuster
description: One Kubernetes controller for many job frameworks
type: application
version: 0.1.0
appVersion: 0.1.0
# ValidatingAdmissionPolicy, and the CRDs' validation rules.
kubeVersion: ">=1.30.0-0"
