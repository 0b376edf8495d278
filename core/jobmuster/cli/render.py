"""`jobmuster render`."""

from collections.abc import Sequence
from typing import BinaryIO

import click

from jobmuster.api.fields import InvalidSpec
from jobmuster.api.objects import dig
from jobmuster.api.resources import Json
from jobmuster.cli.options import Failure, PluginCommand, check_namespace, output_option
from jobmuster.kube.manifests import MAX_BYTES, ManifestError, dump_manifests, read_manifests
from jobmuster.runtime.offline import Rejected, first_children
from jobmuster.runtime.plugins import PluginError
from jobmuster.runtime.registry import Registry
from jobmuster.telemetry.logs import printable


@click.command(cls=PluginCommand)
@click.option(
    "-f",
    "--filename",
    "files",
    type=click.File("rb"),
    multiple=True,
    required=True,
    help="A file of manifests, or - for standard input. Repeatable.",
)
@click.option(
    "-n",
    "--namespace",
    default="default",
    callback=check_namespace,
    help="The namespace of objects that name none.",
)
@output_option
def render(
    registry: Registry,
    files: Sequence[BinaryIO],
    namespace: str | None,
    output: str,
) -> None:
    """Print the children that manifests would get. Needs no cluster."""
    manifests = [manifest for file in files for manifest in _read(file)]
    if not any(map(registry.kind_of, manifests)):
        known = ", ".join(f"{k.resource.kind} ({k.resource.api_version})" for k in registry.kinds())
        found = ", ".join(sorted({f"{m['kind']} ({m['apiVersion']})" for m in manifests}))
        raise Failure(f"nothing to render: found {found or 'no object'}; the plugins know {known}")
    children: list[Json] = []
    problems = []
    for manifest in manifests:
        title = f"{manifest['kind']}/{dig(manifest, 'metadata', 'name') or '(unnamed)'}"
        try:
            made = first_children(registry, manifest, namespace or "default")
        except (InvalidSpec, Rejected, PluginError) as error:
            problems.append(f"{title}: {error}")
            continue
        children += made
        if not made:
            why = "gets no children now" if registry.kind_of(manifest) else "is no plugin's kind"
            click.echo(printable(f"Note: {title} {why}"), err=True)
    if children or not problems:
        click.echo(dump_manifests(children, output), nl=False)
    if problems:
        raise Failure(*problems)


def _read(file: BinaryIO) -> list[Json]:
    try:
        return read_manifests(file.read(MAX_BYTES + 1), getattr(file, "name", "<stdin>"))
    except ManifestError as error:
        raise Failure(error) from None
