"""The job life that frameworks share: suspend, restart, backoff, deadline, clean-up, TTL."""
