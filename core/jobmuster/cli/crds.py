"""`jobmuster crds`."""

import click

from jobmuster.cli.options import PluginCommand, output_option
from jobmuster.kube.manifests import dump_manifests
from jobmuster.runtime.crds import generate
from jobmuster.runtime.registry import Registry


@click.command(cls=PluginCommand)
@output_option
def crds(registry: Registry, output: str) -> None:
    """Print the plugins' CRDs, for `kubectl apply -f -`."""
    click.echo(dump_manifests(generate(registry), output), nl=False)
