import json

from playwright.sync_api import expect

import spikelens
from audio_helpers import encode_audio, load_example
from browser_helpers import assert_accessible, assert_shows, upload_file, wait_for_render
from spikelens_assets import STUDY


def test_study_leads_with_its_answer_and_runs_each_variant_on_the_recording(open_page):
    page = open_page("?tab=study")
    study = json.loads(STUDY.read_text("utf-8"))
    expect(page.locator(".study-answer h2")).to_be_in_viewport(ratio=1)
    expect(page.locator("[data-figure=study]")).to_be_in_viewport(ratio=1)
    expect(page.locator("[data-figure=study-differences] .key")).to_contain_text("the paper's own")
    expect(page.locator("#panel-study")).to_contain_text(study["method"])
    for index, row in enumerate([*study["variants"], *study["references"]]):
        cells = page.locator("#panel-study tbody tr").nth(index).locator("td")
        expect(cells.first).to_contain_text(f"{row['accuracy']['mean']:.2f}")
        expect(cells.last).to_have_text(f"{row['paper_accuracy']:.2f}")

    content = encode_audio(load_example("yes"))
    upload_file(page, "mine.wav", content)
    for variant in study["variants"]:
        analysis = spikelens.load(variant["name"]).analyze(content)
        button = page.locator(f"[data-model={variant['name']}]")
        expect(button).to_contain_text(f"{analysis.energy.network_uj:.2f} µJ")
    button.press("Enter")
    expect(button).to_have_attribute("aria-pressed", "true")
    expect(button).to_be_focused()
    assert_shows(page, analysis)

    page.set_viewport_size({"width": 390, "height": 844})
    wait_for_render(page)
    assert_accessible(page)
