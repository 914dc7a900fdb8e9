"""The colours that figures refer to by name. The page takes its CSS colours from here too."""

from typing import Literal, NamedTuple

type Color = Literal[
    "page",
    "text",
    "textMuted",
    "grid",
    "surface",
    "accent",
    "spike1",
    "spike2",
    "spike3",
    "nar",
    "tr",
    "padding",
    "positive",
    "negative",
    "highlight",
]


class ThemedColor(NamedTuple):
    light: str
    dark: str


PALETTE: dict[Color, ThemedColor] = {
    "page": ThemedColor("#fcfbf8", "#121826"),
    "text": ThemedColor("#181e2e", "#eef1f8"),
    "textMuted": ThemedColor("#586074", "#a3adc2"),
    "grid": ThemedColor("#ccd1dc", "#3a455e"),
    "surface": ThemedColor("#eceef3", "#1b2438"),
    "accent": ThemedColor("#1c5cb0", "#86bfff"),
    "spike1": ThemedColor("#2569c3", "#6db8ff"),
    "spike2": ThemedColor("#c2185b", "#ff6b9d"),
    "spike3": ThemedColor("#3f1278", "#f3e3ff"),
    "nar": ThemedColor("#a84d08", "#ffb454"),
    "tr": ThemedColor("#0a7357", "#5fe0b7"),
    "padding": ThemedColor("#f8dfc0", "#4d3a1e"),
    "positive": ThemedColor("#2569c3", "#6db8ff"),
    "negative": ThemedColor("#bb3e0b", "#ff9466"),
    "highlight": ThemedColor("#e08a00", "#ffd54a"),
}

# The colour of a spike of value 1, 2, and 3 or more.
SPIKE_COLORS: tuple[Color, ...] = ("spike1", "spike2", "spike3")
