"""The sandbox's three modes."""

from typing import Annotated

import numpy as np
from pydantic import AfterValidator, Field

from spikelens_app.experiments.sandbox import MAX_DELAY, SandboxResult, run_delays, run_nar, run_tr
from spikelens_app.views.catalog import ModelCatalog
from spikelens_app.views.registry import register_view
from spikelens_app.views.requests import Request


def _validate_row_lengths(rows: list[list[int]]) -> list[list[int]]:
    if len({len(row) for row in rows}) > 1:
        raise ValueError("rows must have equal lengths")
    return rows


type Row[Value] = Annotated[list[Value], Field(min_length=1, max_length=12)]
type Grid[Value] = Annotated[
    list[Row[Value]], Field(min_length=1, max_length=2), AfterValidator(_validate_row_lengths)
]
type Spike = Annotated[int, Field(ge=0, le=1)]
type SpikeValue = Annotated[int, Field(ge=0, le=3)]


class TrRequest(Request):
    cells: Grid[SpikeValue]
    window: int = Field(ge=1, le=8)
    hop: int = Field(ge=1, le=8)


class NarRequest(Request):
    skip: Grid[SpikeValue]
    output: Grid[Spike]
    pad_left: bool = False


class DelayRequest(Request):
    cells: Annotated[Grid[Spike], Field(min_length=2)]
    delays: list[Annotated[int, Field(ge=0, le=MAX_DELAY)]] = Field(min_length=2, max_length=2)


@register_view("sandbox_tr")
def serialize_tr(catalog: ModelCatalog, request: TrRequest) -> SandboxResult:
    return run_tr(np.array(request.cells), request.window, request.hop)


@register_view("sandbox_nar")
def serialize_nar(catalog: ModelCatalog, request: NarRequest) -> SandboxResult:
    return run_nar(np.array(request.skip), np.array(request.output), request.pad_left)


@register_view("sandbox_delays")
def serialize_delays(catalog: ModelCatalog, request: DelayRequest) -> SandboxResult:
    return run_delays(np.array(request.cells), request.delays)
