"""``unpaired read``."""

from pathlib import Path
from typing import Any

import click

from unpaired.ui import options
from unpaired.ui.delivery import Delivery
from unpaired.ui.priors import resolve_language

APPLY_TAKES = {"jobs", "device", "cluster", "lines", "format"}
FORMATS = options.PAGE_FORMATS


@click.command()
@click.argument("pages", type=options.EXISTING, nargs=-1, required=True, metavar="PAGE...")
@options.language(required=True)
@options.line_images
@click.option(
    "--method",
    type=click.Choice(["auto", "glyphs", "network"]),
    default="auto",
    show_default=True,
    help="A network that trains itself on whole lines, or glyphs that are solved as a cipher.",
)
@click.option(
    "--transcripts",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="The right text of a few lines or pages, as NAME.txt, or as PAGE or ALTO XML.",
)
@options.known("Rows of group,text, with the numbers from a report of glyphs on the same pages.")
@options.output("Write each page here, as NAME.txt and in each --format.", options.FOLDER)
@options.formats(FORMATS, "To write beside the text; repeat it for several. [default: hocr]")
@options.save
@options.seed
@options.encoding
@options.of_a_task
@options.device
@options.cluster
def read(
    pages: tuple[Path, ...],
    prior: str,
    lines: bool,
    transcripts: Path | None,
    known: Path | None,
    format: tuple[str, ...],
    **settings: Any,
) -> None:
    """Read early print or handwriting, learning it from the pages themselves.

    A PAGE is a PNG, JPEG or TIFF, a scanned PDF, a PAGE or ALTO file that marks an image's lines,
    or a folder of those.
    """
    from unpaired.io.keys import read_key
    from unpaired.io.scans import pages_of
    from unpaired.tasks.read import corrections, results
    from unpaired.tasks.read.model import PageReader, Transcription

    delivery, book = Delivery.out_of(settings), pages_of(pages)
    typed = corrections.files_of(transcripts, book).values() if transcripts else []
    outputs = results.Outputs(delivery.output, format, book)
    outputs.check(delivery, [known, Path(prior), *typed])
    if not (known or transcripts or Path(prior).is_file()):
        options.no_effect(["encoding"], "without --known, --transcripts or a --prior of text")
    if known or settings["method"] == "glyphs":
        options.no_effect(["device"], "on glyphs")
    names = {group.lstrip("#"): text for group, text in read_key(known).items()} if known else None
    model = PageReader(resolve_language(prior), progress=not delivery.quiet, **settings)
    try:
        transcription = Transcription.after_fitting(model, book, names, lines, transcripts)
    except KeyboardInterrupt:
        results.rescue(model, delivery)
        raise
    results.deliver(transcription, outputs, delivery)


def apply(
    model: Any,
    path: Path,
    delivery: Delivery,
    sources: list[Path],
    lines: bool,
    format: tuple[str, ...],
) -> None:
    from unpaired.core.parallel import CLUSTER
    from unpaired.io.scans import pages_of
    from unpaired.tasks.read import results
    from unpaired.tasks.read.model import Transcription

    options.no_effect(["encoding"], "on scanned pages")
    options.no_effect(["jobs"] if CLUSTER.get() else [], "with --cluster")
    formats = options.among(format, FORMATS, "on scanned pages")
    outputs = results.Outputs(delivery.output, formats, pages := pages_of(path))
    outputs.check(delivery, sources)
    results.deliver(Transcription(model, pages, lines or None), outputs, delivery)
