"""Runs tasks on this machine's threads, on a Dask cluster, or on any executor."""

import logging
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import islice
from threading import Event
from typing import Any, TypeVar

from ..._ext.job import default_threads
from ...options import Progress, thread_count

Key = TypeVar("Key")

MOST_PENDING = 512  # enough to keep a cluster busy
CONNECTION_SECONDS = 15


@dataclass(frozen=True)
class Workers:
    executor: Executor
    local_threads: int = 0  # in all, if the executor is fastid's own
    watch: Progress = None  # lets its tasks be stopped

    def threads_each(self, n_tasks: int) -> int:
        """Someone else's executor already has a task for each core."""
        return max(self.local_threads // max(n_tasks, 1), 1)

    def run(
        self, function: Callable[..., Any], tasks: Mapping[Key, tuple[Any, ...]]
    ) -> Iterator[tuple[Key, Any]]:
        """Each task's result, or the exception that it raised, as it finishes."""
        waiting = iter(tasks.items())
        pending: dict[Future[Any], Key] = {}
        try:
            while True:
                for key, arguments in islice(waiting, MOST_PENDING - len(pending)):
                    pending[self.executor.submit(_attempt, function, *arguments)] = key
                if not pending:
                    return
                for future in wait(pending, return_when=FIRST_COMPLETED).done:
                    if future.cancelled():
                        raise ConnectionError(
                            "the workers were lost; run the survey again to resume"
                        )
                    yield pending.pop(future), future.exception() or future.result()
        finally:
            for future in pending:
                future.cancel()


def _attempt(function: Callable[..., Any], *arguments: Any) -> Any:
    """A bad file is an ordinary outcome, which a cluster should not log as a crash."""
    try:
        return function(*arguments)
    except (ValueError, OSError, MemoryError) as error:
        return ValueError(str(error))


@contextmanager
def _connect(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise ValueError('a scheduler needs Dask: pip install "dask[distributed]"') from None
    client = Client(address, timeout=CONNECTION_SECONDS, set_as_default=False)
    try:
        yield client
    finally:
        # After Ctrl-C, each transfer that closing cuts short would log a traceback.
        level = logging.root.manager.disable
        logging.disable()
        try:
            client.close()
        finally:
            logging.disable(level)


@contextmanager
def start_workers(executor: Any, n_threads: int | None) -> Iterator[Workers]:
    """`executor` is None, a scheduler's address, a Dask Client or an Executor."""
    with ExitStack() as stack:
        if isinstance(executor, str):
            executor = stack.enter_context(_connect(executor))
        if hasattr(executor, "get_executor"):
            yield Workers(executor.get_executor(pure=False))
        elif hasattr(executor, "submit"):
            yield Workers(executor)
        elif executor is None:
            count, ended = thread_count(n_threads) or default_threads(), Event()

            def watch(_: float) -> None:
                if ended.is_set():
                    raise InterruptedError

            pool = ThreadPoolExecutor(count)
            stack.callback(pool.shutdown, cancel_futures=True)
            stack.callback(ended.set)
            yield Workers(pool, count, watch)
        else:
            raise ValueError(
                f"executor must be an address, a Client or an Executor, not {executor!r}"
            )
