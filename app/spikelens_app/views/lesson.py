"""The whole lesson for one run, so that moving between steps needs no request."""

from spikelens.analysis.result import Analysis
from spikelens_app.lessons.content import build_lesson
from spikelens_app.lessons.question import LessonContext
from spikelens_app.views.catalog import ModelCatalog
from spikelens_app.views.encoding import Json
from spikelens_app.views.registry import register_view
from spikelens_app.views.requests import AnalysisRequest, ModelDescription


@register_view("lesson")
def serialize_lesson(catalog: ModelCatalog, request: AnalysisRequest) -> Json:
    return {"steps": build_lesson(create_lesson_context(catalog, request))}


def create_lesson_context(catalog: ModelCatalog, request: AnalysisRequest) -> LessonContext:
    run = catalog.run(request)
    return LessonContext(
        run.classifier, run.analysis, lambda name: analyze_with_model(catalog, request, name)
    )


def analyze_with_model(catalog: ModelCatalog, request: AnalysisRequest, name: str) -> Analysis:
    """Return the analysis of `request`'s sound by the listed model `name`, unaltered."""
    return catalog.run(request.model_copy(update={"model": ModelDescription(name=name)})).analysis
