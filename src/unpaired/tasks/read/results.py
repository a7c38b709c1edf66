"""A page reader's results, for ``read`` and ``apply``."""

from collections.abc import Sequence
from pathlib import Path

from unpaired.core.atomic import write_atomically
from unpaired.core.errors import InputError
from unpaired.io.scans import Page
from unpaired.tasks.read.model import Transcription
from unpaired.tasks.read.pages import PageResult
from unpaired.ui import options
from unpaired.ui.delivery import Delivery, view_of
from unpaired.ui.terminal import exit_by, tell

PAGE_BREAK = "\f"


def check(pages: list[Page], delivery: Delivery, sources: Sequence[Path | None]) -> None:
    targets = [delivery.save, delivery.report]
    if folder := delivery.output:
        options.check_folder(folder)
        if folder.is_dir():
            targets += [folder / f"{p.name}.{kind}" for p in pages for kind in ("txt", "hocr")]
        else:  # a file may be wanted in the folder that is about to be made
            targets = [path for path in targets if path and path.parent != folder]
    options.check_targets(targets, [*sources, *(page.source for page in pages)])


def deliver(transcription: Transcription, delivery: Delivery) -> None:
    """Each page is written as soon as it is read. One in another language is left out, unless
    all are: then they are the best guess."""
    model, pages = transcription.model, transcription.pages
    texts, held, gallery = {}, [], None
    if delivery.report:
        from unpaired.tasks.read.view import Gallery  # matplotlib is slow to import

        gallery = Gallery()
    if delivery.output:
        delivery.output.mkdir(parents=True, exist_ok=True)
    save = None
    if delivery.save and transcription.font:
        try:
            model.save(delivery.save)  # first, in case of an interrupt
        except OSError:
            save = model.save  # and if that fails last, so that the error costs no page
    elif delivery.save:
        tell(f"No typeface was learned, so {delivery.save} was not written.")

    def write(result: PageResult) -> None:
        texts[name := result.page.name] = result.transcript.text
        if delivery.output:
            write_atomically(delivery.output / f"{name}.txt", texts[name].encode())
            write_atomically(delivery.output / f"{name}.hocr", result.hocr.encode())
        if gallery:
            gallery.add(result)

    for result in transcription:
        if result.is_foreign:
            held += [] if texts else [result]
        elif result.has_text:
            write(result)
    for result in [] if texts else held:
        write(result)
    if all(page.fault for page in transcription.seen):
        raise InputError(f"{pages[0].label}: {transcription.seen[0].fault}")
    text = PAGE_BREAK.join(texts.get(page.name, "") for page in pages)
    found = {"output": text, "pages": texts, "mapping": model.mapping_}
    report, view = transcription.report, view_of(model, gallery, transcription)
    delivery.send(report, found, text, view=view, save=save)
    exit_by(report.verdict)
