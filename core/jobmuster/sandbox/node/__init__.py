"""A stand-in for the kubelet that runs each container's command as a local process."""
