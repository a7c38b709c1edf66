"""Time and peak memory of the whole `classify` command, on 60,000 and 600,000 items (Linux)."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import workloads


def prepare(folder: Path, seed: int, length: int) -> None:
    work = workloads.mnist(seed, length)
    np.save(folder / "items.npy", work.items)
    np.save(folder / "truth.npy", work.labels)
    work.prior.save(folder / "digits.prior")


def measure(folder: Path, seed: int, length: int) -> float:
    # A child's peak counts from its parent's, so the parent must never hold the items.
    with ProcessPoolExecutor(1) as pool:
        pool.submit(prepare, folder, seed, length).result()
    command = f"classify items.npy --prior digits.prior -o labels.npy --quiet --seed {seed}"
    began = time.perf_counter()
    child = subprocess.Popen([sys.executable, "-m", "unpaired", *command.split()], cwd=folder)
    _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - began
    if status:
        sys.exit(f"classify ended with status {os.waitstatus_to_exitcode(status)}")
    wrong = (np.load(folder / "labels.npy") != np.load(folder / "truth.npy")).mean()
    print(
        f"{length:,} items: {seconds:.0f} s, {wrong:.2%} wrong, "
        f"peak {usage.ru_maxrss * 1024 / 1e9:.2f} GB "
        f"including the mapped input of {(folder / 'items.npy').stat().st_size / 1e9:.2f} GB",
        flush=True,
    )
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    seed = parser.parse_args().seed
    with tempfile.TemporaryDirectory() as folder:
        small, large = (measure(Path(folder), seed, length) for length in (60_000, 600_000))
    print(f"ten times the items take {large / small:.2f}× the time")


if __name__ == "__main__":
    main()
