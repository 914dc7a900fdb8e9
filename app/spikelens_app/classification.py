"""The result that `classify --json` prints and the `/classify` endpoint returns."""

from typing import Any

from spikelens import Classifier, Limits, SpikeLensError
from spikelens.frontend.recording import AudioSource


def classify_file(
    classifier: Classifier, name: str, file: AudioSource, limits: Limits
) -> dict[str, Any]:
    """Return the summary of `file`, or its `error`, with `name` as the `file` field."""
    try:
        return {"file": name} | classifier.analyze(file, limits=limits).summarize()
    except SpikeLensError as error:
        return {"file": name, "error": str(error)}
