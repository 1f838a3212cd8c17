"""Checks and times jobs in PyTorch, eager and compiled.

Compiling takes most of the time, so worker processes share it. Nothing is timed until they have all
finished, and then one job at a time. Eager runs in the parent, where no compiler can lose it.
"""

import fcntl
import multiprocessing
import os
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, Protocol

import torch

from rivals import seconds_a_call

Form = Callable[..., Any]
Figure = float | str  # seconds a call, or why there are none
FAILED, WRONG, LATE = "failed", "wrong", "not compiled"
GRACE = 20  # seconds, for a compilation under way at the deadline, and for a worker's timing


class Job(Protocol):
    turn: float  # seconds

    def forms(self) -> Sequence[Form]:
        """Ways to write the work. Eager's figure is the fastest, and the first is compiled."""

    def operands(self, device: str) -> Sequence[Any]: ...

    def is_right(self, form: Form, operands: Sequence[Any]) -> bool: ...


@dataclass
class Figures:
    eager: Figure = FAILED
    compiled: Figure = LATE


def set_up() -> None:
    torch.set_grad_enabled(False)
    torch.set_float32_matmul_precision("highest")


def wait_for(device: str) -> None:
    if device == "cuda":
        torch.cuda.synchronize()


def complain(job: Job, error: Exception) -> str:
    print(f"{job}: {error!r:.400}", file=sys.stderr, flush=True)
    return FAILED


def measure(job: Job, forms: Sequence[Form], device: str) -> Figure:
    try:
        operands = job.operands(device)
        if not all(job.is_right(form, operands) for form in forms):
            return WRONG
        wait = partial(wait_for, device)
        return min(seconds_a_call(wait, partial(form, *operands), job.turn) for form in forms)
    except Exception as error:  # one job's fault must not cost the others
        return complain(job, error)


def work(jobs: list[Job], device: str, deadline: float, lock_path: str, parent: Connection) -> None:
    """Compiles, says so, waits for its turn, and sends a figure for each job."""
    set_up()
    torch._dynamo.config.cache_size_limit = len(jobs) + 1
    lock = os.open(lock_path, os.O_RDONLY)

    # A first run tunes its kernels by timing them, so it has the device to itself.
    def inductor_then_lock(graph: Any, inputs: Any) -> Any:
        kernels = torch._dynamo.lookup_backend("inductor")(graph, inputs)
        fcntl.flock(lock, fcntl.LOCK_EX)
        return kernels

    def compile_job(job: Job) -> Form | str:
        if time.time() > deadline:
            return LATE
        try:
            fcntl.flock(lock, fcntl.LOCK_EX)
            operands = job.operands(device)
            wait_for(device)
            fcntl.flock(lock, fcntl.LOCK_UN)
            form: Callable[..., Any] = torch.compile(
                job.forms()[0], backend=inductor_then_lock, fullgraph=True, dynamic=False
            )
            form(*operands)
            wait_for(device)
            return form
        except Exception as error:
            return complain(job, error)
        finally:
            fcntl.flock(lock, fcntl.LOCK_UN)

    if device == "cuda":
        torch.cuda.synchronize()  # makes the context, which is slow, outside the lock
    compiled = [compile_job(job) for job in jobs]
    torch.cuda.empty_cache()
    parent.send(None)
    parent.recv()
    found = [f if isinstance(f, str) else measure(j, [f], device) for j, f in zip(jobs, compiled)]
    torch.cuda.empty_cache()
    parent.send(found)
    parent.recv()  # leaving would disturb the next worker's timing


def measure_all(shares: list[list[Job]], device: str, compile_seconds: float) -> dict[Job, Figures]:
    """Each share gets a worker, which starts no compilation after `compile_seconds`."""
    figures = {job: Figures() for share in shares for job in share}
    start = time.time()
    deadline = start + compile_seconds
    os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"  # or each worker starts a pool of its own
    spawn = multiprocessing.get_context("spawn")
    workers = []
    with tempfile.NamedTemporaryFile() as lock:
        for share in shares if compile_seconds else []:
            pipe, far_end = spawn.Pipe()
            arguments = (share, device, deadline, lock.name, far_end)
            process = spawn.Process(target=work, args=arguments, daemon=True)
            process.start()
            far_end.close()
            workers.append((share, process, pipe))

        def receive(share: list[Job], process: Any, pipe: Connection, until: float) -> Any:
            """A worker that has died or is late is ended, and its pipe closed."""
            try:
                if pipe.poll(max(until - time.time(), 0)):
                    return pipe.recv()
            except (EOFError, OSError):
                figures.update({job: Figures(compiled=FAILED) for job in share})
            process.kill()
            process.join()
            pipe.close()
            return []

        for worker in workers:
            receive(*worker, deadline + GRACE)
    print(f"compiling took {time.time() - start:.0f} s", file=sys.stderr, flush=True)

    for share, process, pipe in workers:
        if not pipe.closed and process.is_alive():
            pipe.send(None)
            for job, figure in zip(share, receive(share, process, pipe, time.time() + GRACE)):
                figures[job].compiled = figure
    for _, process, _ in workers:
        process.kill()
    for _, process, _ in workers:
        process.join()

    set_up()
    for job, found in figures.items():
        found.eager = measure(job, job.forms(), device)
    return figures
