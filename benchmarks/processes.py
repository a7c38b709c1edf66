"""Running the command as a user does, and measuring that."""

import json
import os
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple


class Run(NamedTuple):
    seconds: float
    gigabytes: float
    """The peak of resident memory."""
    verdict: str


def measured(*arguments: object, as_json: bool = True) -> Run:
    command = [sys.executable, "-m", "unpaired", *map(str, arguments)]
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(command + ["--json", "--quiet"] * as_json, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, 3):
            raise subprocess.CalledProcessError(process.returncode, command)
        output.seek(0)
        verdict = json.loads(output.readline())["verdict"] if as_json else ""
    return Run(seconds, usage.ru_maxrss / 2**20, verdict)
