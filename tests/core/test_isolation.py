import os
from functools import partial
from operator import call
from time import sleep

import pytest

from unpaired.core.isolation import Crash, Isolated


@pytest.mark.parametrize("fatal", [partial(os._exit, 1), partial(sleep, 60)])
def test_a_task_that_ends_its_process_or_hangs_costs_no_other(fatal):
    worker = Isolated(call, seconds=0.5)
    first = worker(os.getpid)
    assert worker(partial(print, "noise")) is None
    assert worker(os.getpid) == first != os.getpid()
    with pytest.raises(Crash):
        worker(fatal)
    second = worker(os.getpid)
    worker.close()
    for process in first, second:
        with pytest.raises(ProcessLookupError):
            os.kill(process, 0)
