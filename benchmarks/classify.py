"""Error and time with no labels, beside the same network and budget with all of them."""

import argparse
import json
import time

import numpy as np
import torch

import unpaired as up
import workloads
from unpaired.core.items import Items
from unpaired.nn.devices import seeded
from unpaired.nn.networks import default_architecture
from unpaired.nn.training import Trainer, balanced_batches, predict_logits
from unpaired.tasks.classify.decoding import BALANCE
from unpaired.tasks.classify.fitting import LABEL_RATE, usual_steps

TASKS = {
    "mnist": workloads.mnist,
    "other-book": workloads.other_book,
    "letters": workloads.letters,
    "speech": workloads.speech,
}
CPU = torch.device("cpu")


def supervised(work: workloads.Workload, seed: int) -> tuple[float, float]:
    """Test error and seconds of the classifier's own trainer alone, given every label."""
    began, rng = time.perf_counter(), np.random.default_rng(seed)
    targets = np.eye(len(work.prior.symbols_))[work.labels]
    weights = targets.mean(axis=0).clip(min=1e-9) ** (BALANCE - 1)
    items = Items.of(work.items)
    with seeded(rng, CPU):
        architecture = default_architecture(items.shape)
        network, augment = up.SequenceClassifier(work.prior)._untrained(
            items, targets.shape[1], architecture, rng, CPU
        )
        trainer = Trainer(network, items, augment, usual_steps(len(items)), LABEL_RATE, CPU)
        every = np.arange(len(targets))
        for batch in balanced_batches(every, targets, weights, trainer.steps, rng):
            trainer.step(*batch)
    seconds = time.perf_counter() - began
    guesses = predict_logits(trainer.network, Items.of(work.test_items), CPU).argmax(axis=1)
    return float((guesses != work.test_labels).mean()), seconds


def measure(work: workloads.Workload, seed: int, baseline: bool) -> tuple[str, dict[str, float]]:
    began = time.perf_counter()
    model = up.SequenceClassifier(work.prior, seed=seed, device=CPU).fit(work.items)
    seconds = time.perf_counter() - began
    row = {"test %": 100 * workloads.error(model, work.test_items, work.test_labels)}
    sequences = {"own": (work.items, work.labels), "fresh": (work.fresh_items, work.fresh_labels)}
    for name, sequence in sequences.items():
        row[f"{name} alone %"] = 100 * workloads.error(model, *sequence)
        row[f"{name} in context %"] = 100 * workloads.error(model, *sequence, independent=False)
    row["seconds"] = seconds
    if baseline:
        error, row["supervised seconds"] = supervised(work, seed)
        row["supervised %"] = 100 * error
    return model.report_.verdict, row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=TASKS)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--length", type=int, help="of the sequence, if not the task's own")
    parser.add_argument("--no-supervised", action="store_true")
    arguments = parser.parse_args()
    rows = []
    for seed in arguments.seeds:
        work = TASKS[arguments.task](seed, *filter(None, [arguments.length]))
        verdict, row = measure(work, seed, not arguments.no_supervised)
        rows.append(row)
        workloads.RUNS.parent.mkdir(exist_ok=True)
        with workloads.RUNS.open("a") as runs:
            run = {"task": arguments.task, "length": len(work.items), "seed": seed}
            print(json.dumps({**run, "verdict": verdict, **row}), file=runs)
        print(
            f"seed {seed}: {verdict}",
            *(f"{k} {v:.2f}" for k, v in row.items()),
            sep=", ",
            flush=True,
        )
    mean = {name: np.mean([row[name] for row in rows]) for name in rows[0]}
    print("mean", *(f"{name} {value:.3f}" for name, value in mean.items()), sep=", ")
    if not arguments.no_supervised:
        errors, times = (
            mean["test %"] / mean["supervised %"],
            mean["seconds"] / mean["supervised seconds"],
        )
        print(f"against supervised: error {errors:.2f}×, time {times:.2f}×")


if __name__ == "__main__":
    main()
