"""A local control plane, and nodes that run pods as processes."""
