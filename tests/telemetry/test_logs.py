import json
import logging

import pytest

from jobmuster.telemetry.logs import configure_logging, printable, subject


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("plain, größer, 学习", "plain, größer, 学习"),
        ("two\nlines\r", "two\\nlines\\r"),
        ("\x1b[2J\x9b", "\\x1b[2J\\x9b"),
        ("\u202eturned\u2028", "\\u202eturned\\u2028"),
    ],
)
def test_control_characters_are_spelt_out(text, shown):
    assert printable(text) == shown


@pytest.fixture
def log(monkeypatch):
    """Our logger, with whatever a test configures undone afterwards."""
    monkeypatch.setattr(logging.root, "handlers", [])
    logger, token = logging.getLogger("jobmuster"), subject.set({"object": "Kind/ns/a"})
    level = logger.level
    yield logger
    logger.setLevel(level)
    subject.reset(token)


def test_a_text_record_is_one_line_that_names_the_object(log, capsys):
    configure_logging("text", "info")
    log.info("said %s", "one\ntwo")
    log.debug("too fine")
    logging.getLogger("library").info("too chatty")
    (line,) = capsys.readouterr().err.splitlines()
    assert line.split()[1:] == ["info", "said", "one\\ntwo", "object=Kind/ns/a"]


def test_a_json_record_is_one_line_even_with_a_stack(log, capsys):
    configure_logging("json", "info")
    log.error("one\ntwo", exc_info=ValueError("bad"))
    (line,) = capsys.readouterr().err.splitlines()
    record = json.loads(line)
    del record["time"]
    assert record == {
        "level": "error",
        "message": "one\ntwo",
        "object": "Kind/ns/a",
        "stack": "ValueError: bad",
    }
