"""Telling a user where a job's time went, and why it is waiting."""
