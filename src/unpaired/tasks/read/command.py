"""``unpaired read``."""

from pathlib import Path
from typing import Any

import click

from unpaired.ui import options
from unpaired.ui.delivery import Delivery
from unpaired.ui.priors import resolve_language

APPLY_TAKES = {"jobs", "cluster"}


@click.command()
@click.argument("pages", type=options.EXISTING, nargs=-1, required=True, metavar="PAGE...")
@options.language(required=True)
@options.known("Rows of group,text, with the numbers from the report of the same pages and seed.")
@options.output("Write each page here, as NAME.txt and NAME.hocr.", options.FOLDER)
@options.save
@options.seed
@options.encoding
@options.of_a_task
@options.cluster
def read(pages: tuple[Path, ...], prior: str, known: Path | None, **settings: Any) -> None:
    """Read scanned pages, learning their typeface or alphabet from the pages themselves.

    A PAGE is a PNG, JPEG or TIFF of one upright column, or a folder of them. For ordinary modern
    print, Tesseract is more accurate.
    """
    from unpaired.io.keys import read_key
    from unpaired.io.scans import pages_of
    from unpaired.tasks.read import results
    from unpaired.tasks.read.model import PageReader, Transcription

    delivery, book = Delivery.out_of(settings), pages_of(pages)
    results.check(book, delivery, [known, Path(prior)])
    if not (known or Path(prior).is_file()):
        options.no_effect(["encoding"], "unless --known or --prior is a file of text")
    names = {group.lstrip("#"): text for group, text in read_key(known).items()} if known else None
    model = PageReader(resolve_language(prior), progress=not delivery.quiet, **settings)
    results.deliver(Transcription.after_fitting(model, book, names), delivery)


def apply(model: Any, path: Path, delivery: Delivery, sources: list[Path]) -> None:
    from unpaired.core.parallel import CLUSTER
    from unpaired.io.scans import pages_of
    from unpaired.tasks.read import results
    from unpaired.tasks.read.model import Transcription

    options.no_effect(["encoding"], "on scanned pages")
    options.no_effect(["jobs"] if CLUSTER.get() else [], "with --cluster")
    results.check(pages := pages_of(path), delivery, sources)
    results.deliver(Transcription(model, pages), delivery)
