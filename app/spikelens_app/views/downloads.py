"""The data of a run as a file, and the QR code of a link."""

import segno
from pydantic import Field

from spikelens.analysis.export import encode_npz
from spikelens.errors import SpikeLensError
from spikelens_app.views.catalog import ModelCatalog
from spikelens_app.views.encoding import Json
from spikelens_app.views.registry import Download, register_view
from spikelens_app.views.requests import AnalysisRequest, Request


class QrCodeRequest(Request):
    url: str = Field(max_length=4000)


@register_view("npz")
def export_npz(catalog: ModelCatalog, request: AnalysisRequest) -> Download:
    run = catalog.run(request)
    return Download(encode_npz(run.classifier, run.analysis), "application/octet-stream")


@register_view("qr-code")
def serialize_qr_code(catalog: ModelCatalog, request: QrCodeRequest) -> Json:
    try:
        # A fixed mask saves scoring all eight, which takes most of the time.
        code = segno.make_qr(request.url, mask=2)
    except segno.DataOverflowError as error:
        raise SpikeLensError("This link is too long for a QR code.") from error
    return {"image": code.svg_data_uri(scale=8, light="white")}
