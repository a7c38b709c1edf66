"""``unpaired repair``."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from unpaired.core.errors import InputError
from unpaired.ui import options
from unpaired.ui.delivery import Delivery, view_of
from unpaired.ui.priors import resolve_language
from unpaired.ui.terminal import exit_by, tell


@click.command()
@click.argument("file", type=options.EXISTING)
@options.language(required=False)
@options.known("Rows of font:code,text. A key saved with -o is such a file.")
@click.option("--check", is_flag=True, help="Only say which fonts are broken.")
@options.output(
    "Write the repaired PDF here (.pdf), its text (.txt) or the key (.csv, .tsv). "
    "For a folder, the folder to fill.",
    options.FILE_OR_FOLDER,
)
@options.seed
@options.encoding
@options.of_a_task
@options.cluster
def repair(file: Path, prior: str | None, known: Path | None, check: bool, **settings: Any) -> None:
    """Repair a PDF that looks fine but extracts as garbage, or text with (cid:N) codes in it.

    FILE is never changed. A glyph that stays uncertain becomes U+FFFD, and is listed.
    FILE may be a folder: each PDF in it then gets a line of JSON, and a rerun skips what is done.
    """
    from unpaired.core.parallel import CLUSTER

    delivery = Delivery.out_of(settings)
    options.no_effect(["jobs"] if CLUSTER.get() else [], "with --cluster")
    is_pdf = file.is_dir() or file.suffix.lower() == ".pdf"
    if is_pdf and not (known or (prior and Path(prior).is_file())):
        options.no_effect(["encoding"], "on a PDF, unless --known or --prior is a file of text")
    (_folder if file.is_dir() else _file)(file, prior, known, check, delivery, **settings)


def _file(
    file: Path,
    prior: str | None,
    known: Path | None,
    check: bool,
    delivery: Delivery,
    **settings: Any,
) -> None:
    from unpaired.io.keys import read_key
    from unpaired.tasks.repair.model import SIGNED, SUFFIXES, findings_of, repair_pdf

    if check and delivery.output:
        raise InputError("--check writes nothing; leave out either it or -o")
    is_text = file.suffix.lower() == ".txt"  # which cannot become a PDF
    delivery.check(SUFFIXES[is_text:], [file, known, Path(prior) if prior else None])
    language, key = prior and resolve_language(prior), known and read_key(known)
    result = repair_pdf(file, prior=language, known=key, **settings)
    found = findings_of(result)
    if check:
        listing = "".join(f"{status}\t{font}\n" for font, status in result.fonts.items())
        replace(delivery, quiet=True).send(result.report, found, listing, view=view_of(result))
        return
    if delivery.quiet and any(finding.text == SIGNED for finding in result.report.evidence):
        tell(SIGNED)
    found["output"] = result.text
    delivery.send(result.report, found, result.text, write=result.save, view=view_of(result))
    exit_by(result.verdict)


def _folder(
    folder: Path,
    prior: str | None,
    known: Path | None,
    check: bool,
    delivery: Delivery,
    seed: int,
    jobs: int | None,
) -> None:
    from unpaired.tasks.repair.batch import Settings, repair_folder

    if known or delivery.report:
        raise InputError("--known and --report are for one file; leave them out, or give a file")
    if not (check or delivery.output):
        raise InputError(f"{folder}: it is a folder; add -o DIR for the repaired files, or --check")
    settings = Settings(prior and resolve_language(prior), seed, check)
    stamp = f"{prior} {Path(prior).stat().st_mtime_ns}" if prior and Path(prior).exists() else prior
    repair_folder(folder, delivery.output, settings, stamp, jobs, delivery.quiet)
