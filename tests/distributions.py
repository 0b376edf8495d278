"""Making a plugin's folder look installed, in no time and in no one's environment."""

import os
import tomllib
from pathlib import Path


def as_if_installed(project: Path, site: Path) -> dict[str, str]:
    """The variables with which a new process finds the plugin. `site` is a scratch folder."""
    declared = tomllib.loads((project / "pyproject.toml").read_text())["project"]
    info = site / f"{declared['name'].replace('-', '_')}-{declared['version']}.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text(f"Name: {declared['name']}\nVersion: {declared['version']}\n")
    entries = (f"{k} = {v}\n" for k, v in declared["entry-points"]["jobmuster"].items())
    (info / "entry_points.txt").write_text("[jobmuster]\n" + "".join(entries))
    return {"PYTHONPATH": os.pathsep.join(map(str, (site, project)))}
