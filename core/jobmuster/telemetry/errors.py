class TracingError(Exception):
    """The tracing settings cannot be used."""
