"""A process that does a tab's work, so that the page stays alive and work can be ended at once."""

import asyncio
import multiprocessing
import os
import signal
import tempfile
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from frontrank.core.errors import DataError, SetupError, SolverError
from frontrank.core.process import prepare_process, run_on_roomy_stack


class Failure(Exception):
    """The work failed. The message is for the user."""


class Stopped(Failure):
    """We ended the worker ourselves."""


class Worker:
    """Calls the methods of one `module:Class` in turn. The server never imports that class."""

    def __init__(self, target: str, folder: Path) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(target, folder, far_end), daemon=True)
        self._process.start()
        far_end.close()
        self._turns = ThreadPoolExecutor(1)
        self._busy_since: float | None = None
        self._is_stopped = False

    @property
    def busy_seconds(self) -> float:
        return time.monotonic() - since if (since := self._busy_since) else 0.0

    @property
    def is_alive(self) -> bool:
        return self._process.is_alive()

    async def call(
        self, method: str, *arguments: Any, hear: Callable[..., None] = lambda *_: None
    ) -> Any:
        """`hear` gets what the method tells on its way. A waiting call can be cancelled."""
        loop = asyncio.get_running_loop()

        def exchange() -> Any:
            self._busy_since = time.monotonic()
            try:
                self._pipe.send((method, arguments))
                while (answer := self._pipe.recv())[0] == "news":
                    loop.call_soon_threadsafe(hear, *answer[1])
            except (EOFError, OSError):
                if self._is_stopped:
                    raise Stopped("The work was stopped.") from None
                raise Failure(
                    "The work ended without an answer. The computer may have run out of memory."
                ) from None
            finally:
                self._busy_since = None
            if answer[0] == "failure":
                raise Failure(answer[1])
            return answer[1]

        return await loop.run_in_executor(self._turns, exchange)

    def stop(self) -> None:
        self._is_stopped = True
        self._process.kill()
        self._process.join()
        self._turns.shutdown(wait=False)


def _serve(target: str, folder: Path, pipe: Any) -> None:
    tempfile.tempdir = str(folder)  # Whatever libraries leave behind is removed with it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which ends us.
    threading.Thread(target=_end_with_server, daemon=True).start()
    prepare_process()
    os.environ["HF_HUB_OFFLINE"] = "1"  # The app makes no outside request.
    sending = threading.Lock()

    def tell(*news: Any) -> None:
        with sending:
            pipe.send(("news", news))

    run_on_roomy_stack(lambda: _answer(resolve_name(target)(tell), pipe))


def _answer(servant: object, pipe: Any) -> None:
    with suppress(EOFError, OSError):
        while True:
            method, arguments = pipe.recv()
            pipe.send(_outcome(getattr(servant, method), arguments))


def _outcome(method: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[str, Any]:
    try:
        return "answer", method(*arguments)
    except (DataError, SetupError, SolverError) as error:
        return "failure", error.args[0]
    except MemoryError:
        return "failure", "Out of memory. Try fewer rows or columns."
    except Exception as error:
        traceback.print_exc()
        return "failure", f"A fault in frontrank: {error!r}. The terminal shows where."


def _end_with_server() -> None:
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(1)
