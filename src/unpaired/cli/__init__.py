"""The ``unpaired`` command. Each subcommand imports what it needs as it runs, to start fast."""

import errno
import signal
from typing import Any

import click

from unpaired import __version__
from unpaired.cli import process
from unpaired.cli.apply import apply
from unpaired.cli.demo import demo
from unpaired.cli.prior import prior
from unpaired.cli.reproduce import reproduce
from unpaired.core.errors import InputError
from unpaired.core.registry import TASKS
from unpaired.ui.terminal import tell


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
            cause = str(error)
        except OSError as error:
            if error.errno == errno.EPIPE:  # click ends quietly
                raise
            is_full = error.errno == errno.ENOSPC
            fix = "free some space" if is_full else "check the path and its permissions"
            cause = f"{error.filename or 'output'}: {error.strerror or error}; {fix}"
        except MemoryError:
            fix = "use less input at a time, or items as .npy, which is read in pieces"
            cause = f"out of memory; {fix}"
        except KeyboardInterrupt as stop:
            tell("\nInterrupted. No file was left half written.")
            ctx.exit(128 + (stop.args[0] if isinstance(stop, process.Stopped) else signal.SIGINT))
        tell(f"Error: {cause}")
        raise click.exceptions.Exit(click.UsageError.exit_code)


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
    process.prepare()
    main(prog_name="unpaired")
