import os
import resource
import subprocess
import sys
import time
from operator import methodcaller

import pytest

from brainmail.workers import WorkerLost, Workers
from tests.support.processes import children, survivors


@pytest.fixture
def workers():
    pool = Workers(size=2, task_seconds=1)
    yield pool
    pool.close()


def test_results_come_in_order_and_errors_as_they_were_raised(workers):
    assert list(workers.map(abs, range(0, -9, -1))) == list(range(9))
    with pytest.raises(ValueError, match="invalid literal"):
        workers.call(int, "x")


@pytest.mark.parametrize(
    "task, message", [((os._exit, 1), "crashed"), ((time.sleep, 60), "took over")]
)
def test_a_task_that_kills_or_hangs_its_worker_costs_only_itself(workers, task, message):
    with pytest.raises(WorkerLost, match=message):
        workers.call(*task)
    assert workers.call(abs, -1) == 1


def test_a_worker_that_something_else_killed_costs_no_task(workers):
    os.kill(workers.call(os.getpid), 9)
    assert workers.call(abs, -1) == 1


def hundred_megabytes(write):
    for _ in range(100):
        write(bytes(10**6))


def test_a_file_may_be_larger_than_a_task_s_memory():
    workers = Workers(size=1, task_bytes=80 * 10**6)
    try:
        assert (
            workers.call_on_file(methodcaller("seek", 0, os.SEEK_END), hundred_megabytes) == 10**8
        )
    finally:
        workers.close()


def test_a_file_with_no_room_on_disk_costs_only_its_task():
    workers = Workers(size=1)
    try:
        pid = workers.call(os.getpid)
        workers.call(resource.setrlimit, resource.RLIMIT_FSIZE, (5 * 10**7, 5 * 10**7))
        with pytest.raises(WorkerLost, match="TMPDIR"):
            workers.call_on_file(methodcaller("tell"), hundred_megabytes)
        assert workers.call(os.getpid) == pid
    finally:
        workers.close()


def test_closing_leaves_no_process(workers):
    pid = workers.call(os.getpid)
    workers.close()
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere it ends at the task's time limit")
def test_a_worker_that_is_stuck_in_a_library_dies_with_its_parent(tmp_path):
    began = tmp_path / "began"
    stuck = f"import ctypes; c = ctypes.PyDLL(None); c.mkdir({bytes(began)}, 0o700); c.pause()"
    script = f"from brainmail.workers import Workers; Workers().call(exec, {stuck!r})"
    with subprocess.Popen([sys.executable, "-c", script]) as parent:
        while not began.exists() and parent.poll() is None:
            time.sleep(0.01)
        pids = children(parent.pid)
        parent.kill()
    assert len(pids) == 1 and not survivors(pids)


def test_warm_workers_have_imported_what_they_were_told_to(workers):
    workers.warm(["colorsys"])
    assert workers.call(eval, "'colorsys' in __import__('sys').modules")


MB = 10**6


@pytest.fixture
def small():
    pool = Workers(size=1, task_bytes=200 * MB)
    yield pool
    pool.close()


@pytest.mark.parametrize(
    "greed",
    [
        f"kept = b'x' * {250 * MB}; import ctypes; ctypes.PyDLL(None).pause()",
        f"b'x' * {210 * MB}",
        "b'x' * 2**60",
    ],
    ids=["stuck in a library", "for a moment", "refused"],
)
def test_a_task_that_takes_too_much_memory_is_run_once_and_costs_only_itself(
    small, tmp_path, greed
):
    runs = tmp_path / "runs"
    assert b"x" * 300 * MB  # a worker starts from a parent that has once been larger than it
    with pytest.raises(WorkerLost, match=r"over 0\.2 GB of memory"):
        small.call(exec, f"open({str(runs)!r}, 'ab', 0).write(b'.'); {greed}")
    assert runs.read_text() == "."
    assert small.call(abs, -1) == 1


def test_address_space_is_not_memory(small):
    reserve = f"import mmap, time; m = mmap.mmap(-1, {2000 * MB}); time.sleep(0.2)"
    pid = small.call(os.getpid)
    small.call(exec, reserve)
    assert small.call(os.getpid) == pid


def test_what_earlier_tasks_left_is_blamed_on_none_and_does_not_pile_up(small):
    pids = []
    for size in (60, 170, 60, 170):
        pids.append(small.call(os.getpid))
        small.call(exec, f"import sys, time; sys.argv.append(b'x' * {size * MB}); time.sleep(0.2)")
    assert pids[0] == pids[1] != pids[2] == pids[3]
