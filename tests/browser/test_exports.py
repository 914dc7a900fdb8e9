"""Saved figures and data."""

import json
from xml.etree import ElementTree

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from audio_helpers import encode_audio, load_example
from browser_helpers import upload_file
from close_up_helpers import click_text, pick_part

SVG = "{http://www.w3.org/2000/svg}"


def download_file(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value


def save_svg(page, container):
    """Return the text of the container's figure, after checking that it is a vector slide."""
    content = (
        download_file(page, container.get_by_text("SVG", exact=True)).path().read_text("utf-8")
    )
    root = ElementTree.fromstring(content)
    assert (root.get("width"), root.get("height")) == ("1280", "720")
    assert root.find(f".//{SVG}image") is None
    assert "var(" not in content
    assert "NaN" not in content
    assert root.findall(".//*[@data-key]/*")
    return content, " ".join(text.text or "" for text in root.iter(f"{SVG}text"))


def test_every_figure_saves_as_a_titled_vector_slide(page):
    upload_file(page, "<b>&\x01.wav", encode_audio(load_example("stop")))
    figure_count = 0
    for name in ("sound", "input", "module1", "nar1", "tr2", "keyword", "energy"):
        pick_part(page, name)
        for figure in page.locator("#panel-explore figure:visible").all():
            _, text = save_svg(page, figure)
            assert "<b>& .wav, heard as “stop”" in text
            assert "Model: format2.safetensors" in text
            figure_count += 1
    assert figure_count == 17

    page.click("#share")
    content, text = save_svg(page, page.locator("dialog"))
    assert content.count("data-stage=") == 8
    assert "skip, padded with zeros" in text


def test_export_has_the_marks_and_frame_and_ignores_type_size(open_page, stop_analysis):
    page = open_page("?example=stop&pick=tr2&marks=1&zoom=600-900&row=20")
    overview = page.locator("[data-figure=tr2]")
    content, text = save_svg(page, overview)
    assert f"{stop_analysis.reduction('tr2').merged.sum():,} merged" in text
    assert content.count('fill="none" stroke="#e08a00" stroke-width="2.5"') == 2

    click_text(page, "Large type")
    large_content, _ = save_svg(page, overview)
    assert large_content.count("<text") == content.count("<text")
    assert large_content.split("<g data-panel")[0] == content.split("<g data-panel")[0]

    png = download_file(page, overview.get_by_text("PNG", exact=True))
    assert png.suggested_filename == "spikelens-stop-format2-safetensors-tr2.png"
    with Image.open(png.path()) as image:
        assert image.size == (2560, 1440)
        assert (0x25, 0x69, 0xC3, 255) in dict(map(reversed, image.getcolors(2**24)))


def test_npz_names_and_records_the_altered_model(open_page):
    page = open_page("?example=go&model=nar&junctions=cut.right.none.2.2_nar.right.none.2.2")
    page.click("#share")
    download = download_file(page, page.get_by_text("Download NPZ"))
    assert download.suggested_filename == "spikelens-go-nar-altered-stages.npz"
    with np.load(download.path()) as arrays:
        assert arrays["model"] == "nar"
        assert [j["nar"] for j in json.loads(str(arrays["network"]))["junctions"]] == [False, True]
        spike_count = np.count_nonzero(arrays["nar2"])
    expect(page.locator(".detail .numbers")).to_contain_text(f"make {spike_count:,}")


def test_footer_links_to_the_paper_and_the_model_card(page):
    expect(page.locator("a[href='https://arxiv.org/abs/2501.00348']")).to_be_visible()
    with page.expect_popup() as popup:
        page.get_by_role("link", name="model card").click()
    expect(popup.value.locator("table").first).to_be_visible()
