"""Entry point of the `graphgonet` command."""

import io
import pkgutil
import sys
from importlib import import_module
from typing import Annotated

import typer

from graphgonet_core.cli import commands
from graphgonet_core.cli.console import set_quiet, show
from graphgonet_core.errors import InputError

# Typer's own tracebacks can print local variables, which here hold patients' values.
app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for module in pkgutil.iter_modules(commands.__path__):
    app.command(module.name)(import_module(f"{commands.__name__}.{module.name}").command)


def _show_version(asked: bool) -> None:
    if asked:
        from graphgonet_core import __version__

        show(f"graphgonet {__version__}")
        raise typer.Exit


@app.callback()
def _common_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Print no notes and no progress.")] = False,
) -> None:
    """Tumour type from gene expression, explained by Gene Ontology terms. For research use only."""
    set_quiet(quiet)


def main() -> None:
    """Run a command. Unusable input ends with its reason and exit status 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(
            errors="backslashreplace"
        )  # Windows redirects in cp1252, which lacks most signs
    try:
        app()
    except (InputError, OSError) as error:
        show(f"Error: {error}", error=True)
        sys.exit(2)
    except ModuleNotFoundError as error:
        if error.name not in {"torch", "torch_geometric"}:
            raise
        show("Error: This needs PyTorch. In GraphGONet's folder, run: pip install '.[torch]'", error=True)
        sys.exit(2)
