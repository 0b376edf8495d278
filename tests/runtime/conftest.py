from tests.runtime.harness import harness

__all__ = ["harness"]
