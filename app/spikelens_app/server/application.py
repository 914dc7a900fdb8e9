"""Assembles the routes and the middleware into one ASGI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio
from fastapi import FastAPI
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from spikelens import SpikeLensError
from spikelens_app.server.access import AccessMiddleware
from spikelens_app.server.body_budget import BodyBudgetMiddleware
from spikelens_app.server.classify_api import create_upload_route
from spikelens_app.server.errors import handle_client_error
from spikelens_app.server.live import create_live_route
from spikelens_app.server.page import mount_page
from spikelens_app.server.routes import create_page_routes
from spikelens_app.server.scheduler import Scheduler
from spikelens_app.server.settings import ServerSettings


def create_app(settings: ServerSettings) -> FastAPI:
    scheduler = Scheduler(settings.model, settings.limits)

    @asynccontextmanager
    async def start_worker(_: FastAPI) -> AsyncIterator[None]:
        async with anyio.create_task_group() as task_group:
            task_group.start_soon(scheduler.start_worker)
            yield
            task_group.cancel_scope.cancel()

    app = FastAPI(
        routes=[
            Route("/health", _get_health),
            *create_page_routes(scheduler),
            create_live_route(scheduler),
            create_upload_route(scheduler),
        ],
        middleware=[
            Middleware(AccessMiddleware, settings),
            Middleware(BodyBudgetMiddleware, settings.memory_megabytes * 1e6),
            Middleware(GZipMiddleware, compresslevel=1),
        ],
        exception_handlers=dict.fromkeys((SpikeLensError, ClientDisconnect), handle_client_error),
        lifespan=start_worker,
        root_path=settings.root_path,
        openapi_url=None,
    )
    mount_page(app, settings)
    return app


async def _get_health(_: Request) -> Response:
    return JSONResponse({"status": "ok"})
