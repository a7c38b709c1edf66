"""All that a command prints. No character from a user's file may act as a control code."""

import re

import click

NOT_IDENTIFIED = 3
_CONTROLS = re.compile("[\0-\x08\x0b\x0d-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def harmless(text: str) -> str:
    return _CONTROLS.sub(lambda match: repr(match[0])[1:-1], text)


def show(text: str) -> None:
    """Print a result. A pipe may end at a terminal too, so only ``-o`` writes control codes."""
    click.echo(harmless(text), nl=False)


def tell(message: str, quiet: bool = False) -> None:
    if not quiet:
        click.echo(harmless(message), err=True)


def exit_by(verdict: str) -> None:
    """Mark a guess, however quiet the command is."""
    if verdict == "not_identified":
        tell("not_identified: the result is only a best guess.")
        click.get_current_context().exit(NOT_IDENTIFIED)
