"""The command line, run in this process."""

from click.testing import CliRunner

from unpaired.cli import main


def run(command, status=0, stdin=None):
    result = CliRunner().invoke(main, command.split(), stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result
