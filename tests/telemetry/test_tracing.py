import pytest

from jobmuster.telemetry.tracing import TracingError, tracer_provider


@pytest.mark.parametrize("value", ["", "none"])
def test_tracing_is_off_without_an_exporter(monkeypatch, value):
    monkeypatch.setenv("OTEL_TRACES_EXPORTER", value)
    assert tracer_provider() is None


def test_an_unknown_exporter_is_an_error_that_lists_the_installed_ones(monkeypatch):
    monkeypatch.setenv("OTEL_TRACES_EXPORTER", "pigeon")
    with pytest.raises(TracingError, match=r"'pigeon'; installed are: .*console"):
        tracer_provider()


@pytest.mark.parametrize(("variable", "name"), [("", "jobmuster"), ("mine", "mine")])
def test_the_service_name_yields_to_the_standard_variable(monkeypatch, variable, name):
    monkeypatch.setenv("OTEL_TRACES_EXPORTER", "console")
    monkeypatch.setenv("OTEL_SERVICE_NAME", variable)
    provider = tracer_provider()
    provider.shutdown()
    assert provider.resource.attributes["service.name"] == name
