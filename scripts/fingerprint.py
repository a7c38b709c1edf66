"""Print a digest of what each task gives for fixed seeds, to show that a refactoring changes none.

    PYTHONPATH=tests:benchmarks python scripts/fingerprint.py > before.txt

Name some tasks to run only those. Digests can be compared on one machine only.
"""

import hashlib
import json
import sys
import tempfile
from pathlib import Path

import released
import unpaired as up
from texts import LONG


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


def main(names: list[str]) -> None:
    given = released.inputs()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "scratch.txt"
        for name in names or [*released.FITS, "repair"]:
            if name == "repair":
                path.write_text("".join(c if c == " " else f"(cid:{ord(c) + 7})" for c in LONG))
                repair = up.repair_pdf(path)
                result, saved = [repair.text, repair.report.to_dict()], b""
            else:
                (model := released.FITS[name]()).save(path)
                result, saved = released.outcome(name, model, given), path.read_bytes()
            print(f"{name:22} result {digest(json.dumps(result).encode())}  file {digest(saved)}")


if __name__ == "__main__":
    main(sys.argv[1:])
