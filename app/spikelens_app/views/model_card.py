"""The default model's card as a web page, which the page's footer links to."""

import re

from markdown_it import MarkdownIt

from spikelens_assets import MODEL_CARD

# A link to another file of the repository, which a server does not have.
_RELATIVE_LINK = re.compile(r"\[([^]]*)\]\((?!https?:)[^)]*\)")
_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>SpikeLens: model card</title>
<link rel="icon" href="static/shell/icon.svg">
<link rel="stylesheet" href="static/shell/document.css">
"""


def render_model_card() -> str:
    markdown = _RELATIVE_LINK.sub(r"\1", MODEL_CARD.read_text("utf-8"))
    return _HEAD + MarkdownIt("js-default").render(markdown)
