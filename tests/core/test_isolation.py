import os
from functools import partial
from operator import call
from time import sleep

import pytest

from unpaired.core.isolation import Crash, Isolated


def test_a_task_that_ends_its_process_or_hangs_costs_no_other():
    worker, processes = Isolated(call, seconds=1), []
    for fatal in partial(os._exit, 1), partial(sleep, 60):
        processes.append(worker(os.getpid))
        assert worker(partial(print, "noise")) is None
        assert worker(os.getpid) == processes[-1] != os.getpid()
        with pytest.raises(Crash):
            worker(fatal)
    processes.append(worker(os.getpid))
    worker.close()
    for process in processes:
        with pytest.raises(ProcessLookupError):
            os.kill(process, 0)
