"""Hook specifications and the values that plugins exchange with the core."""
