"""The app's addresses: the page, a websocket for each tab, uploads, reports and downloads."""

import asyncio
import gc
import logging
import secrets
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp

from starlette.applications import Starlette
from starlette.background import BackgroundTask
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, HTMLResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp
from starlette.websockets import WebSocket, WebSocketDisconnect

from frontrank.app import screens
from frontrank.app.choices import Choices
from frontrank.app.files import Source, received
from frontrank.app.guard import Guard
from frontrank.app.tab import Tab
from frontrank.app.worker import Failure
from frontrank.core.errors import DataError

# How long a closed tab's workers, and then its choices and files, wait for it to be reloaded.
WORKERS_WAIT, CHOICES_WAIT = 10, 600
UNIT_STYLE = Path(__file__).parents[1] / "output" / "page" / "unit.css"
FRAMED = {
    "Content-Security-Policy": "default-src 'none'; img-src data:; style-src 'unsafe-inline'; "
    "frame-ancestors 'self'"
}


def application(token: str, folder: Path, first: Source | None) -> ASGIApp:
    """`folder` is private, and holds uploads and downloads."""
    site = _Site(folder, first)
    routes = [
        Route("/", lambda request: HTMLResponse(screens.frame())),
        Route("/unit.css", lambda request: FileResponse(UNIT_STYLE)),
        Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
        WebSocketRoute("/tab", site.converse),
        Route("/tab/{key}/file", site.upload, methods=["POST"]),
        Route("/tab/{key}/report", site.report),
        Route("/tab/{key}/download", site.download),
    ]
    app = Starlette(
        routes=[Mount(f"/{token}", routes=routes)],
        exception_handlers=dict.fromkeys([DataError, Failure, ClientDisconnect], _refusal),
        lifespan=site.lifespan,
    )
    return Guard(app, token)


def _refusal(request: Request, error: Exception) -> Response:
    return PlainTextResponse(str(error), 422)


class _Site:
    def __init__(self, folder: Path, first: Source | None) -> None:
        self._folder, self._first = folder, first
        self._tabs: dict[str, Tab] = {}
        self._closed: dict[str, asyncio.Task[None]] = {}

    @asynccontextmanager
    async def lifespan(self, app: Starlette) -> AsyncIterator[None]:
        yield
        for tab in self._tabs.values():
            tab.sleep()

    async def converse(self, socket: WebSocket) -> None:
        await socket.accept()
        key = self._key_after(socket.query_params.get("after", ""))
        tab, heard = self._tabs[key], 0

        async def draw() -> None:
            drawn: dict[str, str] = {}
            while await tab.changed.wait():
                tab.changed.clear()
                now = screens.regions(tab, key)
                news = {name: html for name, html in now.items() if html != drawn.get(name)}
                drawn = now
                await socket.send_json({"key": key, "heard": heard, "regions": news})

        tab.wake()
        try:
            async with asyncio.TaskGroup() as tasks:
                drawing = tasks.create_task(draw())
                async for message in socket.iter_json():
                    heard += 1
                    try:
                        tab.act(message)
                    except Exception:
                        logging.exception("The page sent a message that has no meaning here")
                        tab.changed.set()
                drawing.cancel()
        except* WebSocketDisconnect:
            pass
        finally:
            self._closed[key] = asyncio.create_task(self._forget(key))

    async def upload(self, request: Request) -> Response:
        tab = self._tab(request)
        tab.take(await received(request, self._folder), request.query_params.get("option", ""))
        return Response(status_code=204)

    async def report(self, request: Request) -> Response:
        part = "opening" if "opening" in request.query_params else "report"
        page = await self._with_result(request).worker("analyst").call("show", part)
        return HTMLResponse(page.encode(errors="replace"), headers=FRAMED)

    async def download(self, request: Request) -> Response:
        tab, ending = self._with_result(request), request.query_params.get("ending")
        if not (tab.outcome and tab.ordered) or ending not in tab.outcome.endings:
            raise HTTPException(404)
        stem = f"{Path(tab.ordered.source.name).stem}-{tab.ordered.command}"
        folder = Path(mkdtemp(dir=self._folder))
        try:
            saved = await tab.save(folder, tab.ordered.command, ending)
        except BaseException:
            shutil.rmtree(folder)
            raise
        return FileResponse(
            saved,
            filename=stem + ending + ".zip" * (saved.suffix != ending),
            background=BackgroundTask(shutil.rmtree, folder),
        )

    def _key_after(self, earlier: str) -> str:
        """A reloaded tab goes on where it was. A duplicate starts from a copy of its choices."""
        if forgetting := self._closed.pop(earlier, None):
            forgetting.cancel()
            return earlier
        twin, key = self._tabs.get(earlier), secrets.token_hex(16)
        choices = twin.choices.copy() if twin else Choices(source=self._first)
        self._tabs[key] = Tab(choices, self._folder)
        return key

    async def _forget(self, key: str) -> None:
        await asyncio.sleep(WORKERS_WAIT)
        self._tabs[key].sleep()
        await asyncio.sleep(CHOICES_WAIT)
        del self._tabs[key], self._closed[key]
        gc.collect()  # Its files go with it, and its cancelled tasks hold it in a circle.

    def _tab(self, request: Request) -> Tab:
        with suppress(KeyError):
            return self._tabs[request.path_params["key"]]
        raise HTTPException(404)

    def _with_result(self, request: Request) -> Tab:
        if not (tab := self._tab(request)).outcome:
            raise HTTPException(404, "There is no result yet.")
        return tab
