"""The table of views, which a server or any other host exposes by name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, get_type_hints

from pydantic import ValidationError

from spikelens.errors import SpikeLensError
from spikelens.settings import format_validation_error
from spikelens_app.views.catalog import ModelCatalog
from spikelens_app.views.encoding import encode_json
from spikelens_app.views.requests import Request

# A light view runs the network at most a few times, and a heavy one tens of times.
type Cost = Literal["light", "heavy"]
type ViewFunction = Callable[[ModelCatalog, Any], Any]


@dataclass(frozen=True)
class Download:
    content: bytes
    media_type: str


@dataclass(frozen=True)
class View:
    name: str
    cost: Cost
    request_type: type[Request]
    function: ViewFunction

    def respond(self, catalog: ModelCatalog, body: bytes) -> Download:
        """Answer the JSON request `body`. Raises `SpikeLensError` if it is invalid."""
        try:
            request = self.request_type.model_validate_json(body)
        except ValidationError as error:
            reason = format_validation_error(error)
            raise SpikeLensError(f"The request is not valid: {reason}") from error
        result = self.function(catalog, request)
        if isinstance(result, Download):
            return result
        return Download(encode_json(result), "application/json")


VIEWS: dict[str, View] = {}


def register_view[F: ViewFunction](name: str, cost: Cost = "light") -> Callable[[F], F]:
    """Add a function of `(catalog, request)` to `VIEWS`. `request`'s annotation validates it."""

    def register(function: F) -> F:
        VIEWS[name] = View(name, cost, get_type_hints(function)["request"], function)
        return function

    return register
