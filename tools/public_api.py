"""Writes the names and signatures that plugins may rely on."""

from pathlib import Path

import jobmuster
from jobmuster import testing
from jobmuster.api import hooks
from tools.sources import defined_in, exported_by

TARGET = Path(__file__).parents[1] / "tests/api/public_api.txt"


def render() -> str:
    sections = {
        "hooks": [d for d in defined_in(hooks) if d.name.startswith("jobmuster_")],
        "jobmuster": exported_by(jobmuster),
        "jobmuster.testing": exported_by(testing),
    }
    lines = ["# Written by `make generate`. After a release, lines may be added but not changed."]
    for title, found in sections.items():
        lines += ["", f"[{title}]"]
        for definition in found:
            module = definition.name.rpartition(".")[0]
            lines.append((f"{module}: " if module else "") + definition.signature)
            lines += [f"    {member.signature}" for member in definition.members]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    TARGET.write_text(render())
