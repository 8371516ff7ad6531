"""The routes."""

import asyncio
import json
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any, NoReturn

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from .. import __version__
from ..views.page import show
from .batcher import Batcher
from .errors import Refusal, invalid
from .guard import JSON, Guard
from .limits import Limits
from .pages import reference_page, trial_page
from .schema import EntityRequest, Error, EventRequest, Health, Picture, Result

if TYPE_CHECKING:
    from ..pipelines.flows.documents import ClusterFlow

_FAILURES: dict[int | str, dict[str, Any]] = {
    status: {"model": Error, "description": meaning}
    for status, meaning in {
        400: "The body cannot be decoded.",
        403: "It comes from a page of another origin, or by a host name that is not allowed.",
        408: "The body took too long to arrive.",
        413: "It is past a limit, which `/health` states.",
        415: f"Its type is not `{JSON}`.",
        422: "A document or an option is wrong.",
        500: "The server failed on this request.",
        503: "The queue is full, or the server is stopping.",
    }.items()
}


def create_app(
    pipeline: "ClusterFlow",
    limits: Limits,
    host_names: Collection[str] = (),
    defaults: Mapping[str, Any] | None = None,
    batch_size: int | None = None,
) -> FastAPI:
    """`defaults` are options that hold unless a request sets them."""
    batcher = Batcher(pipeline, batch_size or pipeline.usual_batch_size, limits.max_queue)
    request_class = EntityRequest if pipeline.task_name == "coreference" else EventRequest
    app = FastAPI(
        title="anaphor",
        version=__version__,
        docs_url=None,  # both stock pages load their scripts from a CDN
        redoc_url=None,
        telemetry={"logs": False, "tracing": False},  # they would record errors' messages, wherever a collector is set
    )
    app.add_middleware(Guard, limits=limits, host_names=host_names)

    @app.exception_handler(RequestValidationError)
    async def refuse_body(request: Request, error: RequestValidationError) -> NoReturn:
        raise invalid(error.errors(), pipeline.request_options)

    @app.exception_handler(HTTPException)
    async def refuse_route(request: Request, error: HTTPException) -> Response:
        return _json({"error": error.detail}, error.status_code, error.headers)

    async def results_for(body: EventRequest, request: Request) -> list[dict[str, Any]]:
        documents = body.inputs if isinstance(body.inputs, list) else [body.inputs]
        given = body.parameters.model_dump(exclude_none=True) if body.parameters else {}
        options = {**(defaults or {}), **given}
        limits.check_documents(documents, options)
        outcome = batcher.submit(documents, options)
        leaving = asyncio.ensure_future(request.receive())  # after the body, all that can come is a disconnection
        either: list[asyncio.Future[Any]] = [outcome, leaving]
        try:
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        finally:
            leaving.cancel()
            outcome.cancel()
        if outcome.cancelled():
            raise ClientDisconnect
        if isinstance(results := outcome.result(), Refusal):
            raise results
        return results

    @app.post("/predict", response_model=Result | list[Result], responses=_FAILURES, operation_id="predict")
    async def predict(body: request_class, request: Request) -> Response:  # type: ignore[valid-type]
        """Gives what the pipeline gives for these inputs and options."""
        results = await results_for(body, request)
        return _json(results if isinstance(body.inputs, list) else results[0])  # type: ignore[attr-defined]

    @app.post("/picture", response_model=Picture, responses=_FAILURES, operation_id="picture")
    async def picture(body: request_class, request: Request) -> Response:  # type: ignore[valid-type]
        """Also draws the results."""
        results = await results_for(body, request)
        is_collection = bool(body.parameters and body.parameters.cross_document)  # type: ignore[attr-defined]
        page = await asyncio.to_thread(show, results, is_collection)
        return _json({"html": page.html, "results": results})

    @app.get("/health", operation_id="health")
    async def health() -> Health:
        """Answers once the model is loaded, also while it is busy."""
        return Health(status="ok", task=pipeline.task_name, queued=batcher.queued, limits=limits)

    @app.get("/", include_in_schema=False)
    def trial() -> HTMLResponse:
        return trial_page(pipeline.request_options, pipeline.model_config.languages)

    @app.get("/docs", include_in_schema=False)
    def reference() -> HTMLResponse:
        return reference_page(app.openapi())

    return app


def _json(content: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    """FastAPI would check and copy each result, and Starlette's `JSONResponse` fails on half of an emoji."""
    return Response(json.dumps(content, separators=(",", ":")), status, headers, JSON)
