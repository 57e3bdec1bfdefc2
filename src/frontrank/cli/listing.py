"""The list of commands."""

from collections.abc import Container
from functools import partial
from typing import Annotated

import typer

from frontrank import __version__
from frontrank.cli.building import as_command
from frontrank.cli.delivery import Delivery, run
from frontrank.cli.example import example
from frontrank.cli.messages import without_traceback
from frontrank.cli.serve import serve
from frontrank.commands.table import COMMANDS

ALIASES = {"analyze": COMMANDS["analyse"]}


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"frontrank {__version__}")
        raise typer.Exit


def frontrank(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Which inputs matter, and which units lead.

    Bring a table with one row for each unit (a hospital, a bank, a farm). Inputs are the columns
    that units use up, such as staff. Outputs are those that they produce, such as patients treated.
    The frontier is the best that any unit, or mix of units, is seen to do.

    Orientation says how the distance to the frontier is measured: by how far inputs could shrink,
    or by how far outputs could grow. Returns to scale say whether a unit is compared with units of
    every size (constant) or with those of about its own size (variable).

    New here? Run: frontrank example. Or, to point and click: frontrank app
    """


def command_line(wanted: Container[str]) -> typer.Typer:
    """Only the `wanted` commands get their options, which take a while to build."""
    app = typer.Typer(
        callback=frontrank,
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for name, command in (COMMANDS | ALIASES).items():
        groups = [*command.option_groups, Delivery] * (name in wanted)
        built = as_command(groups, partial(run, command))
        built.__doc__ = f"{command.question}\n\n{command.remark}"
        app.command(name, short_help=command.question, hidden=name in ALIASES)(built)
    app.command("app")(without_traceback(serve))
    app.command("example")(without_traceback(example))
    return app
