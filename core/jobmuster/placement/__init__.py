"""Gang admission and topology-aware placement: free capacity, fit, ranks and gates."""
