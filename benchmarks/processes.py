"""Running the command as a user does, and measuring that (Linux)."""

import json
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

# The peak that the system reports for a child starts from its parent's, so it reports its own.
LAUNCHER = """
import atexit, sys
atexit.register(lambda: print(open("/proc/self/status").read(), file=sys.stderr))
import unpaired.__main__
"""


class Run(NamedTuple):
    seconds: float
    gigabytes: float
    """The peak of resident memory."""
    verdict: str


def measured(*arguments: object, as_json: bool = True) -> Run:
    command = [sys.executable, "-c", LAUNCHER, *map(str, arguments), *["--json"] * as_json]
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if done.returncode not in (0, 3):
        sys.exit(done.stderr)
    verdict = json.loads(done.stdout.partition("\n")[0])["verdict"] if as_json else ""
    return Run(seconds, int(re.search(r"VmHWM:\s*(\d+)", done.stderr)[1]) / 2**20, verdict)


def tesseract(pages: list[Path], language: str = "eng", *flags: str) -> tuple[list[str], float]:
    """One process a core, on one thread each, which is how it is fastest."""

    def one(page: Path) -> str:
        command = ["tesseract", str(page), "-", "-l", language, *flags]
        environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
        return subprocess.run(command, capture_output=True, text=True, env=environment).stdout

    start = time.perf_counter()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        texts = [text.replace("-\n", "") for text in pool.map(one, pages)]
    return texts, time.perf_counter() - start
