"""Input past a limit is refused by a process that has no memory to take it in."""

import gzip
import json
import struct
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pytest
from pypdf import PdfWriter

from typesetting import _pdf, _stream
from unpaired.core import limits

ROOM = 400 * limits.MB  # beyond what the libraries take
CAPPED = f"""
import json, re, resource, sys
from click.testing import CliRunner
import unpaired as up
from unpaired.cli import main

[getattr(up, name) for name in up.__all__]
import pandas, unpaired.tasks.repair.pdf.document
run = lambda command: CliRunner().invoke(main, command.split())
run("prior show outputs.npy"), run("decipher short.txt --prior en")
used = 1024 * int(re.search(r"VmData:\\s*(\\d+)", open("/proc/self/status").read())[1])
resource.setrlimit(resource.RLIMIT_DATA, (used + {ROOM},) * 2)
print(json.dumps({{c: [(done := run(c)).exit_code, done.stderr] for c in sys.argv[1:]}}))
"""
REFUSALS = {
    "classify huge.csv --prior outputs.npy": "2,048 MB",
    "align bomb.npz bomb.npz": "2,048 MB",
    "decipher huge.txt": "256 MB",
    "decipher /dev/zero": "256 MB",
    "prior build bomb.txt.gz -o x.prior": "256 MB",
    "apply huge.model short.txt": "8,192 MB",
    "repair huge.pdf": "512 MB",
    "repair bomb.pdf": "128 MB",
    "read bomb.png --prior en": "80,000,000 pixels",
    "classify bomb.png --prior outputs.npy": "80,000,000 pixels",
    "prior build outputs.npy --order 1000000 -o x.prior": "limit of 32",
    "classify wide.npy --prior many.npy": "256 classes",
    "decipher short.txt --prior many.npy": "limit of 256",
    "decipher symbols.txt --prior en": "limit of 10,000",
    "align wide.npy wide.npy": "limit of 5,000",
    "align short.txt short.txt --vocabulary 100000": "limit of 5,000",
}


def write_inputs(folder):
    (folder / "huge.model").write_bytes(b'\x10\0\0\0\0\0\0\0{"')
    for name in "huge.csv", "huge.txt", "huge.pdf", "huge.model":
        with (folder / name).open("ab") as file:  # sparse
            file.truncate(limits.MODEL_BYTES + 1)
    (folder / "bomb.txt.gz").write_bytes(gzip.compress(bytes(limits.MB)) * 4000)
    with zipfile.ZipFile(folder / "bomb.npz", "w") as archive:
        archive.writestr("a.npy", b"\x93NUMPY")
        archive.filelist[0].file_size = limits.TABLE_BYTES + 1
    header = b"IHDR" + struct.pack(">IIBBBBB", 12_000, 12_000, 8, 6, 0, 0, 0)
    chunk = b"\0\0\0\r" + header + zlib.crc32(header).to_bytes(4)
    (folder / "bomb.png").write_bytes(b"\x89PNG\r\n\x1a\n" + chunk + b"\0\0\0\0IDAT")
    content = _stream(writer := PdfWriter(), bytes(20 * limits.MB))
    writer.add_blank_page(9, 9).update(_pdf({"Contents": [content] * 500}))
    writer.write(folder / "bomb.pdf")
    np.save(folder / "outputs.npy", np.arange(99) % 3)
    np.save(folder / "many.npy", np.arange(50_000))
    np.save(folder / "wide.npy", np.zeros((20, 100_000), np.uint8))
    (folder / "short.txt").write_text("Gsv hrtmzo uriv droo yv org zg nrwmrtsg")
    (folder / "symbols.txt").write_text(",".join(map(str, range(9_000, 59_000, 4))))


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("the cap on memory is Linux's")
    write_inputs(folder := tmp_path_factory.mktemp("limits"))
    command = [sys.executable, "-c", CAPPED, *REFUSALS]
    return json.loads(subprocess.run(command, cwd=folder, stdout=subprocess.PIPE).stdout)


@pytest.mark.parametrize("command", REFUSALS)
def test_input_past_a_limit_is_refused_within_a_memory_cap(command, outcomes):
    status, said = outcomes[command]
    assert status == 2
    assert REFUSALS[command] in said


def test_the_manual_has_every_limit():
    table = (Path(__file__).parents[2] / "docs/limits.md").read_text()
    for name, value in vars(limits).items():
        if name.isupper() and name != "MB":
            assert (f"| {value >> 20:,} MB" if "BYTES" in name else f"| {value:,}") in table
