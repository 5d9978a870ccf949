"""The routes, and the server that answers them."""

import os
import socket
from collections.abc import Awaitable, Callable
from functools import partial
from importlib.metadata import version

import anyio
import uvicorn
from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from rarestack.cohort.label import event_phrase
from rarestack.core.errors import UserError
from rarestack.core.templates import templates
from rarestack.model import predict
from rarestack.model.model import Model
from rarestack.service.access import LEAST_TOKEN_LENGTH, TOKEN_VARIABLE, is_loopback, refusal
from rarestack.service.fields import Field, fields_of, openapi_operation
from rarestack.service.scoring import score_json

MOST_BYTES = 10_000_000
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def serve(model: Model, host: str, port: int) -> None:
    token = os.environ.get(TOKEN_VARIABLE)
    if (token or not is_loopback(host)) and len(token or "") < LEAST_TOKEN_LENGTH:
        raise UserError(
            f"Set {TOKEN_VARIABLE} to a secret of at least {LEAST_TOKEN_LENGTH} characters. Only "
            "on loopback can the service do without one."
        )
    app, family = create_app(model, token), socket.AF_INET6 if ":" in host else socket.AF_INET
    with socket.create_server((host, port), family=family) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        name = f"[{host}]" if ":" in host else host
        print(f"Serving on http://{name}:{listener.getsockname()[1]}/", flush=True)
        uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False)).run([listener])


def create_app(model: Model, token: str | None = None) -> FastAPI:
    # FastAPI's own documentation pages load scripts from the web.
    app = FastAPI(title=model.title, version=version("rarestack"), docs_url=None, redoc_url=None)
    fields = fields_of(model)
    page = _calculator(model, fields)
    # Scoring spreads over the cores by itself, and sets thread limits for the whole process.
    one_at_a_time = anyio.CapacityLimiter(1)

    @app.middleware("http")
    async def guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        if refused := refusal(request.headers, token):
            challenge = {"WWW-Authenticate": 'Basic realm="rarestack"'} if token else None
            return JSONResponse({"detail": refused[1]}, refused[0], challenge)
        response = await answer(request)
        response.headers.update(_HEADERS)
        return response

    @app.get("/", include_in_schema=False)
    async def calculator() -> HTMLResponse:
        return HTMLResponse(page)

    @app.post("/predict", openapi_extra=openapi_operation(fields))
    async def score(
        request: Request, explain: bool = False, allow_out_of_range: bool = False
    ) -> JSONResponse:
        """A score for each raw row, in order. The notices are those of the whole request."""
        wanted = predict.Request(
            explain=explain, allow_out_of_range=allow_out_of_range, zones=model.zones is not None
        )
        task = partial(score_json, model, await _body(request), wanted)
        try:
            return JSONResponse(await anyio.to_thread.run_sync(task, limiter=one_at_a_time))
        except UserError as error:
            raise HTTPException(422, str(error)) from None

    app.mount("/static", StaticFiles(packages=[("rarestack.service", "static")]))
    return app


async def _body(request: Request) -> bytes:
    too_large = HTTPException(413, f"The body is past the limit of {MOST_BYTES:,} bytes.")
    if int(request.headers.get("content-length", 0)) > MOST_BYTES:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MOST_BYTES:
            raise too_large
    return bytes(body)


def _calculator(model: Model, fields: list[Field]) -> str:
    label = model.cohort.label
    event = event_phrase(label, model.names.get(label.column, label.column))
    page = templates("rarestack.service").get_template("calculator.html")
    return page.render(model=model, fields=fields, outcome=f"The event is {event}.")
