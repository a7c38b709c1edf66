"""Against a real scheduler and two worker processes on loopback."""

import gc
import json
import os
import socket
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from distributed import Client

import planted
import unpaired as up
from commands import run
from enciphered import LETTERS, PROSE, simple
from pdfs import LINES, make
from printing import Script, printed
from texts import LONG
from unpaired.core.parallel import spread


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return f"tcp://127.0.0.1:{server.getsockname()[1]}"


class Cluster:
    def __init__(self, folder):
        self.folder, self.address, self.processes = folder, free_address(), []
        self.start("scheduler", "--host", self.address, "--dashboard-address", "127.0.0.1:0")

    def start(self, *arguments):
        """In a folder of their own, so that none of the test's relative paths is theirs."""
        environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        command = [sys.executable, "-m", "dask", *arguments, "--no-dashboard"]
        self.processes.append(subprocess.Popen(command, cwd=self.folder, env=environment))

    def add_worker(self):
        self.start("worker", self.address, "--nthreads=1", "--no-nanny", "--host=127.0.0.1")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.add_worker()
        cluster.add_worker()
        with Client(cluster.address, timeout=60, set_as_default=False) as cluster.client:
            cluster.client.wait_for_workers(2, 60)
            yield cluster


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def here_and_there(cluster, command):
    """What the command prints, once it is known that the workers took part."""

    def executed():
        counts = cluster.client.run(lambda dask_worker: dask_worker.state.executed_count)
        return sum(counts.values())

    here, before = run(f"{command} --json --jobs 1"), executed()
    there = run(f"{command} --json --jobs 1 --cluster {cluster.address}")
    assert executed() > before
    assert not cluster.client.run_on_scheduler(
        lambda dask_scheduler: [name for name in dask_scheduler.worker_plugins if "unp" in name]
    )
    return [list(map(json.loads, result.stdout.splitlines())) for result in (here, there)]


def test_restarts_of_a_cipher(cluster):
    Path("cipher.txt").write_text(simple(PROSE))
    here, there = here_and_there(cluster, "decipher cipher.txt --prior en --time 100")
    assert here == there
    assert there[0]["output"] == PROSE


def test_a_folder_of_pdfs(cluster):
    Path("in").mkdir()
    Path("in/a.pdf").write_bytes(make(lines=LINES[:9]))
    Path("in/b.pdf").write_text("no PDF")
    there = run(f"repair in -o out --prior en --cluster {cluster.address}").stdout.splitlines()
    assert [json.loads(line)["verdict"] for line in there] == ["identified", "not_identified"]
    up.repair_pdf("in/a.pdf", "here.pdf", prior="en")
    assert Path("out/a.pdf").read_bytes() == Path("here.pdf").read_bytes()


def test_restarts_of_a_classifier(cluster, truth):
    np.save("items.npy", planted.vectors(truth))
    planted.prior().save("chain.prior")
    here, there = here_and_there(cluster, "classify items.npy --prior chain.prior --steps 64")
    assert here == there


def test_a_batch_gets_its_prior_to_each_worker_once(cluster):
    def count_arrivals():
        from unpaired.priors.table import CountTable

        def arrive(table, state):
            CountTable.arrivals.append(state["alphabet"].unit)
            vars(table).update(state)

        CountTable.arrivals, CountTable.__setstate__ = [], arrive

    def arrivals():
        from unpaired.priors.table import CountTable

        return CountTable.arrivals

    Path("lines.txt").write_text("\n".join(simple(LETTERS[at:]) for at in range(0, 120, 10)))
    up.NGramPrior(4).fit("".join(filter(str.islower, LONG))).save("own.prior")
    cluster.client.run(count_arrivals)
    here, there = here_and_there(cluster, "decipher lines.txt --lines --prior own.prior --time 100")
    assert here == there
    assert list(cluster.client.run(arrivals).values()) == [["characters"]] * 2


def test_pages_that_the_workers_cannot_open(cluster):
    Path("scans").mkdir()
    for at, (image, _) in enumerate(islice(printed(LONG, Script(0), 0, lines=16), 2)):
        image.save(f"scans/{at}.png")
    Path("scans/9.png").write_text("no image")
    here, there = here_and_there(cluster, "read scans --prior en --save book.model")
    assert here == there
    assert "9.png" in str(there[0]["evidence"])
    assert here_and_there(cluster, "apply book.model scans") == [here, here]


def test_adaptation(cluster):
    prior = up.LSTMPrior(16, 1, steps=30).fit(planted.strokes(200))
    adapter, images = up.Adapter(prior, steps=2, jobs=1), 255 - planted.strokes(600, 1)
    with up.on_cluster(cluster.client):
        there = adapter.transform(images)
    assert (there == adapter.transform(images)).all()


def test_what_is_no_longer_used_leaves_the_workers(cluster):
    def held():
        from unpaired.core.cluster import _parcels

        return len(_parcels)

    with up.on_cluster(cluster.client):
        for _ in range(5):
            list(spread(planted.prior().sample, [1], 1))
            gc.collect()
        assert set(cluster.client.run(held).values()) <= {1, 2}


def test_a_slow_task_holds_up_no_other(cluster, tmp_path):
    def wait_for_the_last(number):
        (tmp_path / str(number)).touch()
        for _ in range(600 if number == 0 else 0):
            if (tmp_path / "29").exists():
                return True
            time.sleep(0.1)
        return number > 0

    with up.on_cluster(cluster.client):
        assert all(spread(wait_for_the_last, range(30), 1))


def test_killing_workers_loses_nothing(cluster):
    prior, starts = planted.prior(), range(24)
    expected = [prior.sample(9, seed).tolist() for seed in starts]

    def slowly(seed):
        time.sleep(0.1)
        return prior.sample(9, seed).tolist()

    with up.on_cluster(cluster.address):
        results = spread(slowly, starts, 1)
        first = next(results)
        for worker in cluster.processes[1:]:  # and with them every copy of the prior
            worker.kill()
        cluster.add_worker()
        assert [first, *results] == expected


def test_a_scheduler_that_dies_is_a_clear_error(cluster):
    with up.on_cluster(cluster.address):
        next(results := spread(time.sleep, [0.1] * 50, 1))
        cluster.processes[0].kill()
        with pytest.raises(up.InputError, match="lost"):
            list(results)


@pytest.mark.parametrize("misspelled", [False, True])
def test_a_scheduler_that_is_not_there_is_a_clear_error(misspelled):
    address = free_address() + "x" * misspelled
    said = run(f"decipher --cluster {address}", 2, simple(PROSE)).stderr
    assert address in said
    assert "dask scheduler" in said
