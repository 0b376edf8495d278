"""Doing without the `sandbox` extra."""

import pytest

from jobmuster.sandbox.errors import SandboxError, check_requirements


def need_sandbox() -> None:
    """Skips the test, with the reason, where no control plane can run."""
    try:
        check_requirements()
    except SandboxError as error:
        pytest.skip(str(error))
