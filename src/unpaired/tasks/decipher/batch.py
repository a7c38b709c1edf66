"""``unpaired decipher --lines``."""

import copy
import json
from collections import Counter
from typing import Any

from unpaired.core.atomic import write_atomically
from unpaired.core.errors import InputError
from unpaired.core.parallel import count_jobs, spread
from unpaired.core.progress import progress_bar
from unpaired.tasks.decipher.body import body_of
from unpaired.tasks.decipher.model import Decipherer, Decipherment
from unpaired.tasks.decipher.results import OVERRULE, findings_of
from unpaired.ui.delivery import Delivery
from unpaired.ui.terminal import show, tell

SUFFIXES = (".txt", ".jsonl")


def solve_lines(
    model: Decipherer, name: str, text: str, clues: dict[str, Any], delivery: Delivery
) -> None:
    """Solve each line on a thread of its own, and deliver the results in order as they come."""
    lines = [(at, line) for at, line in enumerate(text.split("\n"), 1) if body_of(line).strip()]
    if not lines:
        raise InputError(f"{name}: there are only header lines; give one cipher on each line")

    def solve(numbered: tuple[int, str]) -> dict[str, Any]:
        (number, line), own = numbered, copy.copy(model).set_params(jobs=1, progress=False)
        try:
            own.fit(line, **clues)
        except InputError as error:  # one bad line does not cost the others
            return {"line": number, "verdict": "not_identified", "output": "", "error": str(error)}
        solved = Decipherment.solved_by(own)
        found = solved.report.to_dict() | findings_of(own, solved)
        return {"line": number, **found, "read_as": str(solved.plaintext.key.notation)}

    output, written = delivery.output, []
    is_json_file = output is not None and output.suffix.lower() == ".jsonl"
    verdicts, readings, errors = Counter[str](), Counter[str](), []
    try:
        with progress_bar("Solving", len(lines), bool(output) and not delivery.quiet) as bar:
            for result in spread(solve, lines, count_jobs(model.jobs)):
                verdicts[result["verdict"]] += 1
                if "error" in result:
                    errors.append(f"{name}: line {result['line']}: {result['error']}")
                else:
                    readings[result["read_as"]] += 1
                as_json, plain = json.dumps(result), "{verdict}\t{output}".format(**result)
                written.append(as_json if is_json_file else plain)
                if delivery.as_json or not output:
                    show(f"{as_json if delivery.as_json else plain}\n")
                bar.update()
    finally:
        if output and readings:
            write_atomically(output, "".join(f"{line}\n" for line in written).encode())
        if len(written) < len(lines):
            tell(f"\nStopped after {len(written):,} of {len(lines):,} lines.")
    if not readings:
        raise InputError(errors[0])
    for error in errors:
        tell(error)
    read = "; ".join(f"{count:,} as {reading}" for reading, count in readings.most_common())
    found = ", ".join(f"{count:,} {verdict}" for verdict, count in verdicts.most_common())
    delivery.tell(f"Read the lines of {name}: {read} ({OVERRULE}).\n{found}.")
