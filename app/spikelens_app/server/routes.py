"""The HTTP routes that the page uses. They are not a public interface."""

from functools import partial

from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route
from starlette.staticfiles import StaticFiles

from spikelens import SpikeLensError
from spikelens.settings import format_validation_error
from spikelens_app.server import jobs
from spikelens_app.server.body_budget import MAX_JSON_BYTES
from spikelens_app.server.page import STATIC_DIRECTORY
from spikelens_app.server.scheduler import Scheduler
from spikelens_app.server.uploads import read_upload, run_while_connected
from spikelens_app.views import VIEWS
from spikelens_app.views.model_card import render_model_card
from spikelens_app.views.requests import ModelDescription


def create_page_routes(scheduler: Scheduler) -> list[Route]:
    static_files = StaticFiles(directory=STATIC_DIRECTORY)

    async def get_static_file(request: Request) -> Response:
        response = await static_files.get_response(request.path_params["path"], request.scope)
        # Revalidation by ETag, so that modules of two versions never mix after an upgrade.
        response.headers["cache-control"] = "no-cache"
        return response

    async def post_view(request: Request) -> Response:
        name = request.path_params["name"]
        if name not in VIEWS:
            raise HTTPException(404, "This server has no such view; reload the page.")
        run_job = scheduler.run_heavy if VIEWS[name].cost == "heavy" else scheduler.run_light
        respond = partial(run_job, jobs.respond_to_view, name, await request.body())
        download = await run_while_connected(request, respond)
        return Response(download.content, media_type=download.media_type)

    async def post_recording(request: Request) -> Response:
        upload = await read_upload(request, scheduler.catalog.limits)
        try:
            model = ModelDescription.model_validate_json(upload.fields.get("model", ""))
        except ValidationError as error:
            raise SpikeLensError(format_validation_error(error)) from error
        _, content = upload.files[0]
        analyze = partial(
            scheduler.run_decoding, partial(jobs.analyze_upload, model=model), content
        )
        return Response(await run_while_connected(request, analyze), media_type="application/json")

    return [
        # A Mount would match only if the proxy keeps the root path in the URL.
        Route("/lens/static/{path:path}", get_static_file),
        Route("/lens/model-card", lambda _: HTMLResponse(render_model_card())),
        Route("/lens/views/{name}", post_view, methods=["POST"], max_body_size=MAX_JSON_BYTES),
        Route("/lens/recording", post_recording, methods=["POST"]),
    ]
