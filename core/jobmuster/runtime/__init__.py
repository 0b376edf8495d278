"""Plugin loading, the work queue and the reconcile loop."""
