"""The flags that commands share, so that each means the same everywhere."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import click

from unpaired.core.errors import InputError
from unpaired.io.text import decoding_as
from unpaired.ui.terminal import tell

EXISTING = click.Path(exists=True, path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FILE_OR_STDIN = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
TARGET = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
FILE_OR_FOLDER = click.Path(path_type=Path)
AUDIO_FORMATS = "csv", "audacity", "raven", "textgrid"
PAGE_FORMATS = "txt", "hocr", "alto", "page", "pdf"


def number(flag: str, meaning: str, least: int = 1, default: Any = None) -> Callable[[Any], Any]:
    kind, shown = click.IntRange(least), "" if default is None else f" [default: {default}]"
    return click.option(flag, type=kind, default=default, metavar="N", help=meaning + shown)


save = click.option("--save", type=TARGET, metavar="MODEL", help="Save the model, for `apply`.")
report = click.option("--report", type=TARGET, metavar="FILE.html", help="Write an HTML report.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
seed = number("--seed", "The same seed gives the same result.", least=0, default=0)
jobs = click.option(
    "--jobs", type=click.IntRange(1, 4096), metavar="N", help="Threads. [default: one a core]"
)
device = click.option(
    "--device",
    default="auto",
    metavar="NAME",
    help="cpu, cuda, cuda:1 and so on. [default: CUDA if there is one]",
)
cluster_address = click.option(
    "--cluster", metavar="ADDRESS", help="Share the work among the workers of this Dask scheduler."
)
quiet = click.option("--quiet", is_flag=True, help="Show no progress or summary.")
line_images = click.option("--lines", is_flag=True, help="Each image is one line of writing.")


def _use_encoding(context: click.Context, _: click.Parameter, name: str | None) -> None:
    if name is not None:
        context.with_resource(decoding_as(name))


encoding = click.option(
    "--encoding",
    metavar="NAME",
    callback=_use_encoding,
    expose_value=False,
    help="Of the text files, such as utf-8 or cp1252. [default: detected]",
)


def output(meaning: str, kind: click.Path = TARGET) -> Callable[[Any], Any]:
    return click.option("-o", "--output", type=kind, help=meaning)


def formats(choices: Sequence[str], meaning: str) -> Callable[[Any], Any]:
    return click.option("--format", type=click.Choice(choices), multiple=True, help=meaning)


def among(formats: Sequence[str], choices: Sequence[str], when: str) -> Sequence[str]:
    """Those of ``apply``'s formats that suit its model."""
    if others := [name for name in formats if name not in choices]:
        tell(f"--format {others[0]} has no effect {when}; choose from {', '.join(choices)}.")
    return [name for name in formats if name in choices]


def cluster(command: Callable[..., None]) -> Callable[..., None]:
    """``--cluster``, with the whole command run on it."""

    @cluster_address
    @wraps(command)
    def connected(cluster: str | None, **flags: Any) -> None:
        from unpaired.core.parallel import on_cluster

        with on_cluster(cluster):
            command(**flags)

    return connected


def of_a_task(command: Callable[..., None]) -> Callable[..., None]:
    """The flags of every command that gives a verdict."""
    return report(as_json(jobs(quiet(command))))


def of_sequences(command: Callable[..., None]) -> Callable[..., None]:
    """The flags that describe a classifier's input, for ``classify`` and ``apply``."""
    flags = [
        click.option("--sequence", metavar="COLUMN", help="A change in it starts a new sequence."),
        click.option("--group", metavar="COLUMN", help="It names the person, day or device."),
        click.option("--ignore", metavar="COLUMN", multiple=True, help="It is no feature."),
        click.option(
            "--initial",
            type=EXISTING_FILE,
            help="Another model's probabilities, a row for each item, to improve on.",
        ),
    ]
    for flag in reversed(flags):
        command = flag(command)
    return command


def folder(default: str, meaning: str) -> Callable[[Any], Any]:
    return click.option(
        "-o", "--output", "folder", type=FOLDER, default=default, show_default=True, help=meaning
    )


def language(required: bool) -> Callable[[Any], Any]:
    meaning = "A language code, a saved prior, or a file of text."
    meaning += "" if required else " [default: detected]"
    return click.option("--prior", required=required, metavar="PRIOR", help=meaning)


def detected(flag: str, choices: list[str], meaning: str) -> Callable[[Any], Any]:
    """A choice that overrules what would be detected."""
    return click.option(flag, type=click.Choice(choices), help=f"{meaning} [default: detected]")


def known(meaning: str) -> Callable[[Any], Any]:
    return click.option("--known", type=EXISTING_FILE, metavar="CSV", help=meaning)


def steps(meaning: str) -> Callable[[Any], Any]:
    return number("--steps", meaning)


def no_effect(names: Iterable[str], when: str) -> None:
    """Say that these flags change nothing ``when``, for each of them that was typed."""
    context, names = click.get_current_context(), set(names)
    for flag in context.command.params:
        source = context.get_parameter_source(flag.name or "")
        if flag.name in names and source is click.core.ParameterSource.COMMANDLINE:
            tell(f"{flag.opts[-1]} has no effect {when}.")


def check_folder(folder: Path) -> None:
    """Refuse, before any work is done, a folder that can be neither written nor made."""
    nearest = next(place for place in (folder, *folder.absolute().parents) if place.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"{folder}: it may not be written; choose another place with -o")


def check_targets(targets: Iterable[Path | None], sources: Iterable[Path | None]) -> None:
    """Refuse, before any work is done, a file that cannot or must not be written."""
    taken = {Path(os.path.realpath(source)) for source in sources if source}
    for target in filter(None, targets):
        place = Path(os.path.realpath(target))  # resolve() raises on a loop of links
        if place in taken:
            raise InputError(
                f"{target}: it is already an input or another output; choose a new name"
            )
        if place.is_symlink():
            raise InputError(f"{target}: it is a link that leads nowhere; choose a new name")
        if place.is_dir():
            raise InputError(f"{target}: it is a folder; give a file's name")
        if not place.parent.is_dir():
            raise InputError(f"{target}: there is no folder {target.parent}; create it first")
        if not os.access(place if place.exists() else place.parent, os.W_OK):
            raise InputError(f"{target}: it may not be written; choose another place")
        taken.add(place)
