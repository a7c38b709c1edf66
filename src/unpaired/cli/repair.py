"""``unpaired repair``."""

import json
from contextlib import ExitStack
from pathlib import Path

import click

from unpaired.cli import options
from unpaired.cli.prior import resolve_language
from unpaired.errors import InputError


@click.command()
@click.argument("file", type=options.EXISTING_FILE)
@options.language(required=False)
@options.known("Rows of font:code,text. A key saved with -o is such a file.")
@click.option("--check", is_flag=True, help="Only say which fonts are broken.")
@click.option(
    "-o",
    "--output",
    type=options.TARGET,
    help="Write the repaired PDF here (.pdf), its text (.txt) or the key (.csv, .tsv).",
)
@options.report
@options.as_json
@options.seed
@options.jobs
@options.quiet
def repair(
    file: Path,
    prior: str | None,
    known: Path | None,
    check: bool,
    output: Path | None,
    report: Path | None,
    as_json: bool,
    seed: int,
    jobs: int | None,
    quiet: bool,
) -> None:
    """Repair a PDF that looks fine but extracts as garbage, or text with (cid:N) codes in it.

    FILE is never changed. A glyph that stays uncertain becomes U+FFFD, and is listed.
    """
    from unpaired.formats.keys import read_key
    from unpaired.tasks.repair import repair_pdf

    if check and output:
        raise InputError("--check writes nothing; leave out either it or -o")
    options.check_targets([output, report], [file, known, Path(prior) if prior else None])
    language, key = prior and resolve_language(prior), known and read_key(known)
    result = repair_pdf(file, output, prior=language, known=key, jobs=jobs, seed=seed)
    options.tell(str(result.report), quiet or check)
    if quiet and result.mapping and output and result._pdf and result._pdf.is_signed:
        click.echo("Warning: a rewritten PDF voids its digital signature.", err=True)
    with ExitStack() as writes:
        if as_json:
            found = {"fonts": result.fonts, "language": result.language, "mapping": result.mapping}
            found |= {} if check else {"output": result.text}
            writes.callback(click.echo, json.dumps(result.report.to_dict() | found))
        elif check:
            writes.callback(options.show, "".join(f"{s}\t{f}\n" for f, s in result.fonts.items()))
        elif not output:
            writes.callback(options.show, result.text)
        if report:
            from unpaired.views.repaired import write_repaired

            writes.callback(write_repaired, report, result)
    if not check:
        options.exit_by(result.verdict)
