"""Our own plugins pass the suite that others inherit."""

from pathlib import Path

from jobmuster.testing import Conformance
from tests.sedna import builders as sedna
from tests.tfjob.builders import tfjob

EXAMPLES = Path(__file__).parents[1] / "examples"


class TestTFJob(Conformance):
    plugin = "tfjob"
    samples = (EXAMPLES / "tfjob-hello.yaml", tfjob(Chief=1, PS=1, Worker=2, Evaluator=1))


class TestAppWrapper(Conformance):
    plugin = "appwrapper"
    samples = (EXAMPLES / "appwrapper-tfjob.yaml",)


class TestApplication(Conformance):
    plugin = "application"
    samples = (EXAMPLES / "application-hello.yaml",)


class TestSedna(Conformance):
    plugin = "sedna"
    samples = (sedna.job(), sedna.service(), *sedna.references())
