"""A page reader's results, for ``read`` and ``apply``."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from unpaired.core.atomic import write_atomically
from unpaired.core.errors import InputError
from unpaired.io.scans import Page
from unpaired.tasks.read.formats import FORMATS, join_pdfs
from unpaired.tasks.read.model import PageReader, Transcription
from unpaired.tasks.read.pages import PageResult
from unpaired.ui import options
from unpaired.ui.delivery import Delivery, view_of
from unpaired.ui.terminal import exit_by, tell

PAGE_BREAK = "\f"
RESCUE = "interrupted.model"


class Outputs:
    """The files of each page. The pages of one TIFF or PDF go into one searchable PDF."""

    def __init__(self, folder: Path | None, formats: Sequence[str], pages: list[Page]) -> None:
        self.folder, self.pages = folder, pages
        self.formats = list(dict.fromkeys(["txt", *(formats or ["hocr"])])) if folder else []
        self.documents: dict[Path, list[bytes]] = defaultdict(list)

    def check(self, delivery: Delivery, sources: Sequence[Path | None]) -> None:
        targets = [delivery.save, delivery.report]
        if self.folder:
            options.check_folder(self.folder)
        else:
            options.no_effect(["format"], "without -o")
        if self.folder and self.folder.is_dir():
            targets += {self._path(page, name) for page in self.pages for name in self.formats}
        else:  # a file may be wanted in the folder that is about to be made
            targets = [path for path in targets if path and path.parent != self.folder]
        inputs = [file for page in self.pages for file in (page.source, page.markup)]
        options.check_targets(targets, [*sources, *(f for f in inputs if isinstance(f, Path))])
        if "pdf" in self.formats:
            join_pdfs([])  # a missing library is better learned of before training

    def write(self, result: PageResult, formats: Sequence[str]) -> None:
        for name in formats:
            path, content = (
                self._path(result.page, name),
                FORMATS[name].write(result.transcript, result.page),
            )
            if name == "pdf" and path.stem != result.page.name:
                self.documents[path].append(content)
            else:
                write_atomically(path, content)

    def keep_place(self, result: PageResult) -> None:
        """A page with no text is still a page of its document."""
        if "pdf" in self.formats and not result.fault and _document_of(result.page):
            self.write(result._replace(transcript=result.transcript._replace(lines=[])), ["pdf"])

    def close_all_but(self, page: Page | None) -> None:
        for path in [p for p in self.documents if not page or p != self._path(page, "pdf")]:
            write_atomically(path, join_pdfs(self.documents.pop(path)))

    def _path(self, page: Page, name: str) -> Path:
        assert self.folder
        stem = name == "pdf" and _document_of(page)
        return self.folder / f"{stem or page.name}{FORMATS[name].suffix}"


def rescue(model: PageReader, delivery: Delivery) -> None:
    """Save what an interrupted fit has learned."""
    path = delivery.save or (delivery.output and delivery.output / RESCUE)
    if path and getattr(model, "_reader", None):
        path.parent.mkdir(parents=True, exist_ok=True)
        model.save(path)
        tell(f"The best model so far is in {path}; read with it by `unpaired apply`.")


def deliver(transcription: Transcription, outputs: Outputs, delivery: Delivery) -> None:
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
    if delivery.save and transcription.reader:
        try:
            model.save(delivery.save)  # first, in case of an interrupt
        except OSError:
            save = model.save  # and if that fails last, so that the error costs no page
    elif delivery.save:
        tell(f"No typeface was learned, so {delivery.save} was not written.")

    def write(result: PageResult, formats: Sequence[str]) -> None:
        texts[result.page.name] = result.transcript.text
        outputs.write(result, formats)
        if gallery:
            gallery.add(result)

    for result in transcription:
        outputs.close_all_but(result.page)
        is_wanted = result.has_text and not result.is_foreign
        if is_wanted or (transcription.is_line(result.page) and not result.fault):
            write(result, outputs.formats)
        else:
            held += [result] if result.is_foreign and not texts else []
            outputs.keep_place(result)
    outputs.close_all_but(None)
    for result in [] if texts else held:
        write(result, [name for name in outputs.formats if name != "pdf"])
    if all(page.fault for page in transcription.seen):
        raise InputError(f"{pages[0].label}: {transcription.seen[0].fault}")
    between = "" if all(map(transcription.is_line, pages)) else PAGE_BREAK
    text = between.join(texts.get(page.name) or "\n" * (not between) for page in pages)
    found = {"output": text, "pages": texts, "mapping": model.mapping_}
    report, view = transcription.report, view_of(model, gallery, transcription)
    delivery.send(report, found, text, view=view, save=save)
    exit_by(report.verdict)


def _document_of(page: Page) -> str | None:
    """The stem of its file, if that has several pages and no namesake."""
    is_frame = (
        isinstance(page.source, Path) and page.name == f"{page.source.stem}-{page.frame + 1:04}"
    )
    return page.source.stem if is_frame else None
