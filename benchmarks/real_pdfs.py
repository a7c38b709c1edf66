"""Repairing a folder of ordinary PDFs: the harm done, the garbled ones repaired, and the time.

    python benchmarks/real_pdfs.py [harm] [scrambled] [speed] [--out DIR]

It needs poppler-utils. garbled.tsv lists the files that pdftotext garbles, each with some of its
true text where that could be made out. The list is model-labelled, from pictures of the pages; for
a font that is not embedded there is no picture, and the text is that of the usual glyph order.
"""

import argparse
import csv
import json
import logging
import re
import resource
import subprocess
import sys
import tempfile
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path

import unpaired as up
from producers import broken
from repair import mistakes, read
from typesetting import Flaws
from workloads import data_folder, held_out_prose

PDFMINER = """
import logging, pathlib, sys
from pdfminer.high_level import extract_text
logging.disable()
for path in pathlib.Path(sys.argv[1]).glob("*.pdf"):
    try:
        extract_text(path)
    except Exception:
        pass
"""
LEAST_WORD = 3  # letters; garbage spells shorter words by chance


def poppler(*command: object) -> bytes:
    return subprocess.run(list(map(str, command)), capture_output=True).stdout


def text_of(path: Path) -> str:
    return unicodedata.normalize("NFKC", poppler("pdftotext", "-raw", path, "-").decode())


def words_of(text: str) -> Counter:
    return Counter(re.findall(r"\w+", text))


def squeezed(text: str) -> str:
    """Without case, as small capitals have none, nor spaces, which pdftotext only guesses."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


def garbled_files() -> dict[str, dict[str, str]]:
    with Path(__file__).with_name("garbled.tsv").open(encoding="utf-8") as file:
        return {row["file"]: row for row in csv.DictReader(file, delimiter="\t")}


def harm(folder: Path, out: Path) -> None:
    garbled = garbled_files()
    command = [sys.executable, "-m", "unpaired", "repair", folder, "-o", out, "--jobs", "1"]
    lines = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    english, counts = words_of(held_out_prose("en")), Counter[str]()

    def count(what: str, name: str = "", detail: object = "") -> None:
        counts[what] += 1
        if name:
            print(f"{name}: {what} {detail}", flush=True)

    for line in map(json.loads, lines):
        source, target = folder / line["file"], out / line["file"]
        row = garbled.get(name := source.stem)
        if "error" in line:
            count(f"refused, with {'some' if text_of(source).strip() else 'no'} text", name)
            continue
        count(f"{'garbled' if row else 'sound'}, {line['verdict']}")
        is_changed, is_repaired = source.read_bytes() != target.read_bytes(), False
        if is_changed:
            count(f"{'garbled' if row else 'sound'}, changed")
            before, after = text_of(source), text_of(target)
            lost = words_of(before) - words_of(after)
            if row:  # where a word is known to be right only if it is in the label, or is English
                right = {word for word in english if len(word) >= LEAST_WORD}
                lost = {word for word in lost if word in right | set(words_of(row["text"]))}
                is_repaired = bool(row["text"]) and squeezed(row["text"]) in squeezed(after)
            if lost:
                count("LOST WORDS", name, list(lost))
            if poppler("pdftoppm", "-r", 50, source) != poppler("pdftoppm", "-r", 50, target):
                count(f"drawn differently ({row['type'] if row else 'SOUND'})", name)
        if row:
            is_named = not is_repaired and row["type"] != "other script"
            count(f"{row['type']}, {'not ' * (not is_repaired)}repaired", name * is_named)
            if not is_repaired and line["verdict"] == "identified":
                count("IDENTIFIED WHILE GARBLED", name)
        elif line["verdict"] != "identified":
            count("false alarm", name, line["verdict"])
    for what, number in sorted(counts.items()):
        print(f"{number:4} {what}")


def scrambled(folder: Path, out: Path) -> None:
    """The sound files with their maps shuffled: real typefaces, whose true text is known."""
    totals, source, target = defaultdict(Counter), out / "in.pdf", out / "out.pdf"
    for path in sorted(path for path in folder.glob("*.pdf") if path.stem not in garbled_files()):
        try:
            source.write_bytes(broken(path.read_bytes(), Flaws(map="scrambled", stripped=False), 0))
        except Exception:  # a file or a map that pypdf cannot take apart
            continue
        truth = squeezed(read(path.read_bytes()))
        if 2 * mistakes(squeezed(read(source.read_bytes())), truth).total() <= len(truth):
            continue
        verdict = up.repair_pdf(source, target, jobs=1).verdict
        wrong = mistakes(squeezed(read(target.read_bytes())), truth)
        marked = sum(n for (_, found), n in wrong.items() if found == "�")
        is_bad = wrong.total() > 0.05 * len(truth)
        totals[verdict].update(
            {"files": 1, "under 95% right": int(is_bad), "characters": len(truth)}
            | {"marked": marked, "otherwise wrong": wrong.total() - marked}
        )
        if is_bad or wrong.total() > marked:
            worst = " ".join(f"{a}>{b}:{n}" for (a, b), n in wrong.most_common(4))
            print(
                f"{path.stem}: {verdict}, {wrong.total()} of {len(truth)} wrong {worst}", flush=True
            )
    for verdict, total in totals.items():
        print(verdict, dict(total))


def cpu_seconds(*command: object) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, *map(str, command)], capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def speed(folder: Path, _: Path) -> None:
    """In processor time, of the command and its worker. Run `harm` first, to fill the caches."""
    ours = cpu_seconds("-m", "unpaired", "repair", folder, "--check", "--jobs", 1)
    peer = cpu_seconds("-c", PDFMINER, folder)
    print(f"--check takes {ours:.1f} s and pdfminer.six {peer:.1f} s: {ours / peer:.2f} times")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["harm", "scrambled", "speed"])
    parser.add_argument("--out", type=Path, help="keep the repaired files here")
    arguments = parser.parse_args()
    logging.disable()
    with tempfile.TemporaryDirectory() as scratch:
        for part in arguments.parts:
            globals()[part](data_folder() / "pdf/ordinary", arguments.out or Path(scratch))
