"""Worker processes for CPU work on untrusted input.

concurrent.futures would not do: one crash breaks its whole pool, a hung task cannot be stopped,
and it runs the caller's main script again in each worker. Nor would Pebble (5.2.3, on Linux): with
any start method, a busy worker outlives a SIGKILL of its parent. Unless it forks, which is unsafe
beside threads, it runs the main script again too. It sets no limit on memory, and a call with
50 KB took 1.2 ms against 0.7 ms here.
"""

import contextlib
import fcntl
import gc
import importlib
import os
import pickle
import resource
import signal
import subprocess
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache, partial
from multiprocessing import connection
from pathlib import Path
from typing import IO, Any, Concatenate, ParamSpec, TypeVar, cast

import psutil

from brainmail.errors import BrainmailError

P = ParamSpec("P")
T = TypeVar("T")
R = TypeVar("R")
Process = subprocess.Popen[bytes]
Copy = Callable[[Callable[[bytes], object]], None]  # hands a file, in pieces, to what it is given

TASK_SECONDS = 60
TASK_BYTES = 10**9

_WATCH_SECONDS = 0.05
_MOST_SPOOLED_BYTES = 32 * 2**20
_ONE_CORE = {"OPENBLAS_NUM_THREADS": "1"}  # or numpy's threads spin on the other workers' cores
_time_limit = 0  # of the task that this process runs, if it is a worker


class WorkerLost(BrainmailError):
    """The task killed its worker or ran out of time or memory."""


class Workers:
    """Runs module-level functions, one a process at a time. Processes start when first needed."""

    def __init__(
        self,
        size: int | None = None,
        task_seconds: int = TASK_SECONDS,
        task_bytes: int = TASK_BYTES,
    ) -> None:
        self.size = size or min(os.cpu_count() or 1, 8)
        self._task_seconds = task_seconds
        self._task_bytes = task_bytes
        self._slots = threading.Semaphore(self.size)
        self._idle: deque[Process] = deque()
        self._lifelines: dict[Process, IO[bytes]] = {}
        self._held: dict[Process, int] = {}  # the bytes that each had after its last task
        self._closed = False

    def call(self, function: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
        """Return the function's result or raise its exception. Any thread may call this."""
        task = pickle.dumps((function, args, kwargs, self._task_seconds))
        return cast(R, self._result_of(task, None))

    def call_on_file(
        self,
        function: Callable[Concatenate[IO[bytes], P], R],
        copy: Copy,
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> R:
        """Call a function with a file that neither process need hold in memory."""
        task = pickle.dumps((_on_file, (function, *args), kwargs, self._task_seconds))
        return cast(R, self._result_of(task, copy))

    def _result_of(self, task: bytes, copy: Copy | None) -> object:
        with self._slots:
            # A second try tells a poisonous task from a worker that something else killed.
            reply = self._try(task, copy) or self._try(task, copy)
        if not reply:
            raise WorkerLost("Reading it crashed the worker process twice.")
        failed, result = reply
        if failed:
            raise result
        return result

    def map(self, function: Callable[[T], R], tasks: Iterable[T]) -> Iterator[R]:
        """Yield results in order, taking only a few tasks ahead."""
        pending: deque[Future[R]] = deque()
        threads = ThreadPoolExecutor(self.size)
        try:
            for task in tasks:
                pending.append(threads.submit(self.call, function, task))
                if len(pending) > self.size:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def warm(self, modules: Iterable[str]) -> None:
        """Start the remaining processes now, importing these, so that no task waits for that."""
        for _ in range(0 if self._closed else self.size - len(self._lifelines)):
            self._idle.append(self._start(modules))

    def _try(self, task: bytes, copy: Copy | None) -> tuple[bool, Any] | None:
        process = self._take()
        try:
            reply = self._exchange(process, task, copy)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            if self._discard(process) == -signal.SIGALRM:
                raise WorkerLost(f"Reading it took over {self._task_seconds} seconds.") from None
            return None
        except BaseException:
            self._discard(process)
            raise
        # Libraries and the allocator keep what a task used, and only an exit gives it back.
        if self._held.get(process, 0) > self._task_bytes // 2:
            self._discard(process)
        else:
            self._idle.append(process)
        return reply

    def _exchange(self, process: Process, task: bytes, copy: Copy | None) -> tuple[bool, Any]:
        """Send a task and wait for the reply, watching the worker's memory from outside.

        macOS enforces no resource limit on memory, and Linux's counts address space, of which
        onnxruntime reserves far more than it uses. A thread in the worker could not run while a
        C library held the interpreter.
        """
        requests, replies = cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)
        # What it holds already is not this task's doing.
        ceiling = (self._held.get(process) or _memory_of(process)) + self._task_bytes
        requests.write(task)
        if copy:
            copy(partial(pickle.dump, file=requests))
            pickle.dump(None, requests)
        requests.flush()
        while not connection.wait([replies.fileno()], _WATCH_SECONDS):
            if _memory_of(process) > ceiling:
                raise self._too_large()
        failed, result = pickle.load(replies)
        self._held[process], peak = pickle.load(replies)
        if peak > ceiling or isinstance(result, MemoryError):
            raise self._too_large()
        return failed, result

    def _too_large(self) -> WorkerLost:
        return WorkerLost(f"Reading it took over {self._task_bytes / 10**9:g} GB of memory.")

    def _take(self) -> Process:
        if self._closed:
            raise WorkerLost("brainmail is shutting down.")
        with contextlib.suppress(IndexError):
            return self._idle.pop()
        return self._start(())

    def _start(self, modules: Iterable[str]) -> Process:
        # Nothing is written to this pipe. It closes when this process ends, however it ends.
        theirs, ours = os.pipe()
        lifeline = os.fdopen(ours, "wb")
        program = f"import {__name__} as w; w.serve({theirs}, {list(modules)!r})"
        try:
            process = subprocess.Popen(
                [sys.executable, "-P", "-c", program],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                pass_fds=[theirs],
                env=_ONE_CORE | os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                process_group=0,  # Ctrl-C is for the parent to handle
            )
        finally:
            os.close(theirs)
        self._lifelines[process] = lifeline
        return process

    def _discard(self, process: Process) -> int:
        process.kill()
        self._held.pop(process, None)
        for pipe in (process.stdin, process.stdout, self._lifelines.pop(process, None)):
            with contextlib.suppress(OSError):
                if pipe:
                    pipe.close()
        return process.wait()

    def close(self) -> None:
        self._closed = True
        self._idle.clear()
        for process in list(self._lifelines):
            self._discard(process)


def _memory_of(process: Process) -> int:
    """Return the bytes that a process has resident, or 0 if it has ended."""
    try:
        return int(_watched(process).memory_info().rss)
    except psutil.Error:
        return 0


@lru_cache(maxsize=32)  # finding a process costs more than asking its size
def _watched(process: Process) -> psutil.Process:
    return psutil.Process(process.pid)


def _own_memory() -> tuple[int, int]:
    """Return the bytes that this process has resident, and the most that it has had."""
    if sys.platform == "linux":  # where getrusage starts from the parent's peak
        with Path("/proc/self/status").open("rb", buffering=0) as file:
            status = file.read()
        return _bytes_of(b"VmRSS:", status), _bytes_of(b"VmHWM:", status)
    return psutil.Process().memory_info().rss, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def _bytes_of(field: bytes, status: bytes) -> int:
    return int(status.partition(field)[2].split(maxsplit=1)[0]) * 1024


def serve(lifeline: int, modules: list[str]) -> None:
    """Be a worker: answer tasks from standard input until it closes."""
    replies = os.fdopen(os.dup(1), "wb")
    # Libraries print about bad input, and may quote it.
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    gc.set_threshold(20_000)  # a page makes many short-lived objects, and few cycles
    os.nice(5)  # or the parent, which hands out the tasks, waits for a core while one is idle
    _end_with(lifeline)
    for module in modules:
        importlib.import_module(module)
    gc.freeze()  # the modules stay for good, and need not be searched for cycles
    _, peak = _own_memory()
    with contextlib.suppress(EOFError):
        while True:
            replies.write(_answer())
            before, (held, peak) = peak, _own_memory()
            # A peak between two of the parent's looks counts too, if this task is what reached it.
            pickle.dump((held, peak if peak > before else 0), replies)
            replies.flush()


def renew_time_limit() -> None:
    """Let a long task that is getting on have its whole time again."""
    if _time_limit:
        signal.alarm(_time_limit)  # unhandled, it ends the process even inside a C library


def _answer() -> bytes:
    global _time_limit
    function, args, kwargs, _time_limit = pickle.load(sys.stdin.buffer)
    renew_time_limit()
    try:
        return pickle.dumps((False, function(*args, **kwargs)))
    except Exception as error:
        return pickle.dumps((True, _portable(error)))
    finally:
        signal.alarm(0)


def _on_file(function: Callable[..., R], *args: object, **kwargs: object) -> R:
    """Take the file that follows the task. On disk it has no name, so no crash leaves it there."""
    pieces = iter(partial(pickle.load, sys.stdin.buffer), None)
    with tempfile.SpooledTemporaryFile(_MOST_SPOOLED_BYTES) as file:
        try:
            for piece in pieces:  # `writelines` would hold them all before it moved to disk
                file.write(piece)
            file.seek(0)
        except OSError as error:
            deque(pieces, maxlen=0)  # or the rest would be taken for the next task
            raise WorkerLost(
                f"It could not be unpacked in a temporary file: {error.strerror}. "
                "Make room, or name another folder in TMPDIR."
            ) from None
        return function(file, *args, **kwargs)


def _portable(error: Exception) -> Exception:
    try:
        return cast(Exception, pickle.loads(pickle.dumps(error)))
    except Exception:
        return RuntimeError(f"{type(error).__name__}: {error}")


def _end_with(lifeline: int) -> None:
    """On Linux, SIGIO ends even a worker that is stuck in a C library. Elsewhere a thread must."""

    def wait() -> None:
        os.read(lifeline, 1)
        os._exit(1)

    fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
    threading.Thread(target=wait, daemon=True).start()
