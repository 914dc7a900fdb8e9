"""The Gradio app: the page's frame and the `/classify` endpoint."""

import re
from pathlib import Path

import gradio as gr
from fastapi import FastAPI
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from spikelens_app.server.body_budget import MAX_JSON_BYTES
from spikelens_app.server.classify_api import classify
from spikelens_app.server.gradio_gateway import MAX_UNCOLLECTED_RESULTS, GradioGateway
from spikelens_app.server.settings import ServerSettings

STATIC_DIRECTORY = Path(__file__).parents[1] / "static"
_START_SCRIPT = """
const moduleUrl = new URL("lens/static/main.js", document.baseURI);
import(moduleUrl.href).then((page) => page.start(element.querySelector("#lens")));
"""
# Gradio's template advertises Gradio, and its manifest's URL ignores the root path.
_GRADIO_HEAD_TAGS = re.compile(
    rb'<meta\s+(property="og:|name="twitter:)[^>]*>|<link rel="manifest"[^>]*>'
)
# `fetch` rejects URLs that inherit `user:password@` from the page's. The browser has cached the
# credentials by now, so the page works at the same URL without them.
_STRIP_CREDENTIALS_SCRIPT = """
<script>
if (new URL(document.URL).password) location.replace(location.origin + location.pathname + location.search);
</script>
"""  # noqa: E501


def mount_page(app: FastAPI, settings: ServerSettings) -> None:
    with gr.Blocks(title="SpikeLens", analytics_enabled=False, fill_width=True) as blocks:
        gr.HTML(_read_shell("page.html"), js_on_load=_START_SCRIPT, apply_default_css=False)
        gr.api(classify, api_name="classify")
    blocks.queue(default_concurrency_limit=None, max_size=MAX_UNCOLLECTED_RESULTS, api_open=False)
    head = _STRIP_CREDENTIALS_SCRIPT + _read_shell("head.html")
    middleware = [
        Middleware(RequestBodyLimitMiddleware, MAX_JSON_BYTES),
        Middleware(GradioGateway, blocks),
        Middleware(_HeadMiddleware, head.encode()),
    ]
    gr.mount_gradio_app(
        app,
        blocks,
        "/",
        app_kwargs={"middleware": middleware},
        theme=gr.themes.Base(font=["system-ui", "sans-serif"], font_mono=["monospace"]),
        favicon_path=str(STATIC_DIRECTORY / "shell/icon.svg"),
        footer_links=[],
        run_history=False,
        enable_monitoring=False,
        ssr_mode=False,
        mcp_server=False,
        show_error=False,
    )


def _read_shell(file_name: str) -> str:
    return (STATIC_DIRECTORY / "shell" / file_name).read_text("utf-8")


class _HeadMiddleware:
    """Writes `head` into the page's HTML.

    Gradio's `head=` is applied by JavaScript, which link previews do not run, and which would
    delay the page's own files until Gradio's had loaded.
    """

    def __init__(self, app: ASGIApp, head: bytes) -> None:
        self._app = app
        self._head = head

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"].removeprefix(scope["root_path"]) != "/":
            return await self._app(scope, receive, send)

        async def send_with_head(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                del headers["content-length"]
                headers["cache-control"] = "no-cache"
            else:
                html = _GRADIO_HEAD_TAGS.sub(b"", message["body"])
                message["body"] = html.replace(b"</head>", self._head + b"</head>", 1)
            await send(message)

        return await self._app(scope, receive, send_with_head)
