"""Fill in lessons.toml from one run."""

import re
import tomllib
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from string import Formatter
from typing import Any

import numpy as np

from spikelens.analysis.figures.spec import Figure
from spikelens_app.lessons.question import LessonContext, Question, UnsupportedStepError
from spikelens_app.lessons.steps import (
    decision,
    delays,
    energy,
    learning,
    lengths,
    nar,
    neuron,
    spikes,
    study,
    tr,
)

LESSON_PATH = Path(__file__).with_name("lessons.toml")
_SPACE_BEFORE_UNIT = re.compile(r"(?<=\d) (?=(ms|dB|Hz|pJ|µJ)\b)")
QUESTION_BUILDERS: dict[str, Callable[[LessonContext, np.random.Generator], Question]] = {
    "spikes": spikes.build_question,
    "neuron": neuron.build_question,
    "delays": delays.build_question,
    "lengths": lengths.build_question,
    "nar": nar.build_question,
    "tr": tr.build_question,
    "decision": decision.build_question,
    "energy": energy.build_question,
    "learning": learning.build_question,
    "study": study.build_question,
}


@dataclass(frozen=True)
class LessonStep:
    key: str
    title: str
    text: list[str]
    equation: str
    question: str
    choices: list[str]
    correct_index: int
    answer: str
    question_figure: Figure
    answer_figure: Figure
    animation: list[Figure]
    spotlight: list[str]


@dataclass(frozen=True)
class UnsupportedStep:
    key: str
    title: str
    reason: str


class _MinusSignFormatter(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        text = super().format_field(value, format_spec)
        return text if isinstance(value, str) else text.replace("-", "−")


def build_lesson(
    context: LessonContext, path: Path = LESSON_PATH
) -> list[LessonStep | UnsupportedStep]:
    """Return each step of the file `path`. The same sound always gives the same questions."""
    templates = tomllib.loads(path.read_text("utf-8"))["step"]
    return [_build_step(context, template) for template in templates]


def build_question(context: LessonContext, key: str) -> Question:
    """Return the question of the step `key`, seeded by the input spikes."""
    input_bytes = context.analysis.stages[0].values.tobytes()
    rng = np.random.default_rng([zlib.crc32(input_bytes), zlib.crc32(key.encode())])
    return QUESTION_BUILDERS[key](context, rng)


def _build_step(context: LessonContext, template: dict[str, Any]) -> LessonStep | UnsupportedStep:
    key = template["key"]
    try:
        question = build_question(context, key)
    except UnsupportedStepError as error:
        return UnsupportedStep(key, template["title"], str(error))
    for variant in question.variants:
        template = template | template.get(variant, {})

    def fill_template(text: str) -> str:
        filled = _MinusSignFormatter().vformat(text, (), question.template_values)
        return _SPACE_BEFORE_UNIT.sub("\N{NO-BREAK SPACE}", filled)

    return LessonStep(
        key=key,
        title=template["title"],
        text=[fill_template(paragraph) for paragraph in template["text"]],
        equation=fill_template(template["equation"]),
        question=fill_template(template["question"]),
        choices=list(question.choices),
        correct_index=question.choices.index(question.correct_choice),
        answer=fill_template(template["answer"]),
        question_figure=question.build_figure(False),
        answer_figure=question.build_figure(True),
        animation=list(question.animation),
        spotlight=list(question.spotlight),
    )
