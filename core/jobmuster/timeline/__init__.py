"""A job's life as spans, derived from what the cluster shows of it and of its pods."""
