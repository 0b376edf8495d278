"""Kubeflow TFJob."""
