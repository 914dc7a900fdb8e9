"""A recording as the page holds it: every segment with its audio, and what was heard in it."""

from pydantic import Field

from spikelens.analysis.result import Analysis
from spikelens.frontend.recording import Recording
from spikelens.inference.classifier import Classifier
from spikelens.labels import SILENCE
from spikelens_app.views.analysis import serialize_prediction
from spikelens_app.views.catalog import ModelCatalog
from spikelens_app.views.encoding import Json
from spikelens_app.views.registry import register_view
from spikelens_app.views.requests import ModelDescription, Request, SegmentPayload


class PredictionsRequest(Request):
    model: ModelDescription
    segments: tuple[SegmentPayload, ...] = Field(max_length=8)


def serialize_recording(classifier: Classifier, recording: Recording) -> Json:
    """Return the words of `recording`, or its one clearest segment if it has none."""
    analysis = classifier.analyze_recording(recording)
    heard_segments = [word.segment for word in analysis.words] or [analysis.segment]
    predictions = [serialize_prediction(word) for word in analysis.words or [analysis]]
    return {
        "seconds": recording.seconds,
        "hint": analysis.hint,
        "selected": heard_segments.index(analysis.segment),
        "segments": [
            prediction
            | {
                "segment": SegmentPayload.from_segment(segment).model_dump(),
                "is_word": prediction["keyword"] != SILENCE,
            }
            for segment, prediction in zip(heard_segments, predictions, strict=True)
        ],
    }


def serialize_live_word(analysis: Analysis) -> Json:
    """Return one word of a live stream as a recording of its own."""
    entry = serialize_prediction(analysis) | {
        "segment": SegmentPayload.from_segment(analysis.segment).model_dump(),
        "is_word": analysis.keyword != SILENCE,
        "energy_uj": analysis.energy.network_uj,
    }
    return {"seconds": analysis.seconds, "hint": analysis.hint, "selected": 0, "segments": [entry]}


@register_view("predictions")
def serialize_predictions(catalog: ModelCatalog, request: PredictionsRequest) -> list[Json]:
    """Label a timeline's segments again, after the model has changed."""
    classifier = catalog.get_classifier(request.model)
    segments = (payload.to_segment() for payload in request.segments)
    return [serialize_prediction(classifier.analyze_segment(segment)) for segment in segments]
