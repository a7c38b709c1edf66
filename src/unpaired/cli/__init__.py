"""The ``unpaired`` command. Each subcommand imports what it needs as it runs, to start fast."""

import atexit
import errno
import gc
import io
import sys
import warnings
from typing import Any

import click

from unpaired import __version__
from unpaired.cli.apply import apply
from unpaired.cli.demo import demo
from unpaired.cli.prior import prior
from unpaired.cli.reproduce import reproduce
from unpaired.core.errors import InputError
from unpaired.core.registry import TASKS
from unpaired.ui.terminal import harmless, tell

INTERRUPTED = 130


class _Refusal(click.ClickException):
    exit_code = 2

    def __init__(self, message: str) -> None:
        super().__init__(harmless(message))


class _Commands(click.Group):
    """Finds tasks' commands in the registry, and turns what a user can cause into a message."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted([*self.commands, *(task.command for task in TASKS if task.command)])

    def get_command(self, ctx: click.Context, cmd_name: str) -> Any:
        tasks = (task for task in TASKS if task.command == cmd_name)
        found = (getattr(task.module("command"), cmd_name) for task in tasks)
        return next(found, self.commands.get(cmd_name))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise _Refusal(str(error)) from None
        except OSError as error:
            if error.errno == errno.EPIPE:  # click ends quietly
                raise
            fix = (
                "free some space"
                if error.errno == errno.ENOSPC
                else "check the path and its permissions"
            )
            raise _Refusal(
                f"{error.filename or 'output'}: {error.strerror or error}; {fix}"
            ) from None
        except MemoryError:
            raise _Refusal(
                "out of memory; use less input at a time, or items as .npy, which is read in pieces"
            ) from None
        except KeyboardInterrupt:
            tell("\nInterrupted. No file was left half written.")
            ctx.exit(INTERRUPTED)


@click.group(
    cls=_Commands,
    commands=[apply, demo, prior, reproduce],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="unpaired")
def main() -> None:
    """Learn a mapping with no paired examples.

    Results go to stdout, and progress and the summary to stderr. The exit status is 0 when done,
    2 for bad input, and 3 when the result is only a guess (not_identified).
    """


def run() -> None:
    """``main`` as a process of its own."""
    # Collecting among numba's and torch's objects, as they load and at exit, takes half a second.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    warnings.filterwarnings("ignore", module="PIL")  # what matters of a bad image, we say ourselves
    if isinstance(sys.stdout, io.TextIOWrapper):  # whose encoding may lack the text's script
        sys.stdout.reconfigure(errors="backslashreplace")
    main(prog_name="unpaired")
