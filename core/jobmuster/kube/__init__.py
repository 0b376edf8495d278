"""Talking to the API server: transport, discovery, watch caches, events and leases."""
