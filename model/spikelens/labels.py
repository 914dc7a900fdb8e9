"""Class labels, and the comparison of words that differ only in spelling."""

import re
import unicodedata
from collections.abc import Iterable

UNKNOWN = "unknown"  # Speech that is not a keyword.
SILENCE = "silence"  # No speech.
_DIGIT_NAMES = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_NAMES_BY_DIGIT = {str(digit): name for digit, name in enumerate(_DIGIT_NAMES)}


def normalize_word(word: str) -> str:
    """Return a key that is equal for spellings that a person reads as one word.

    >>> normalize_word(" Lights_On "), normalize_word("lights-on!"), normalize_word("7")
    ('lights on', 'lights on', 'seven')
    """
    folded = unicodedata.normalize("NFKC", word).casefold()
    tokens = re.split(r"[\s_\-.!?]+", folded)
    return " ".join(_NAMES_BY_DIGIT.get(token, token) for token in tokens if token)


def has_phrase(labels: Iterable[str]) -> bool:
    """Return whether any label is several words, which may be spoken with a pause."""
    return any(" " in normalize_word(label) for label in labels)
