"""The detail panel, for every kind of pick."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

import spikelens
from browser_helpers import assert_shows, read_state, wait_for_render
from close_up_helpers import (
    CLOSE_UP,
    assert_grid_shows,
    click_text,
    parse_number,
    pick_part,
    read_close_up,
    read_table,
)
from spikelens.analysis.attribution import compute_votes
from spikelens.examples import example_path
from spikelens.network import Junction


def get_readout(page):
    return page.locator("#panel-explore .readout")


def test_tr_lights_a_window_and_shows_its_arithmetic(page, stop_analysis):
    pick_part(page, "tr2")
    before, after = read_close_up(page)
    source_values = stop_analysis.stage("nar2").values
    assert_grid_shows(before, source_values)
    assert_grid_shows(after, stop_analysis.stage("tr2").values)
    assert before.steps == list(range(3 * after.steps[0], 3 * after.steps[-1] + 3))

    neuron, step = max(set(after.values) - after.outlined, key=after.values.get)
    page.mouse.move(*after.centers[neuron, step])
    window = range(3 * step, 3 * step + 3)
    numbers = source_values[window, neuron].astype(int)
    arithmetic = f"max({', '.join(map(str, numbers))}) = {numbers.max()}"
    expect(get_readout(page)).to_contain_text(arithmetic)
    assert read_close_up(page)[0].outlined == {(neuron, source_step) for source_step in window}

    click_text(page, "Show the tail")
    expect(get_readout(page)).to_contain_text("The tail")
    before, after = read_close_up(page)
    assert (before.steps[-1], after.steps[-1]) == (144, 48)
    assert_grid_shows(after, stop_analysis.stage("tr2").values)


def test_step_in_overlapping_windows_lights_each_of_them(page):
    before, _ = read_close_up(page)
    neuron, step = next(cell for cell in before.values if cell[1] == before.steps[4])
    page.mouse.click(*before.centers[neuron, step])
    assert read_close_up(page)[1].outlined == {(neuron, step - 1), (neuron, step)}
    expect(page.get_by_role("button", name="Show the tail")).to_have_count(0)


@pytest.mark.parametrize(("pad", "padding"), [("right", range(116, 131)), ("left", range(15))])
def test_nar_lights_both_addends_and_the_padding(open_page, model, pad, padding):
    page = open_page(f"?pick=nar1&example=stop&junctions=nar.{pad}.tr.2.2_nar.right.tr.2.2")
    analysis = model.altered([Junction(pad=pad), Junction()]).analyze(example_path("stop"))
    skip, output, total = read_close_up(page)
    output_values, total_values = (analysis.stage(name).values for name in ("module2", "nar1"))
    assert_grid_shows(skip, total_values - output_values)
    assert_grid_shows(output, output_values)
    assert_grid_shows(total, total_values)
    assert len(total.outlined) == 1
    assert skip.outlined == output.outlined == total.outlined
    expect(get_readout(page)).to_contain_text("Skip 1 + output 1 = 2")
    origins = ["Why did it fire in Module 1?", "Why did it fire in Module 2?"]
    expect(page.locator(".cell-card button:visible")).to_have_text(origins)

    click_text(page, origins[0])
    expect(get_readout(page)).to_contain_text("reached the threshold")
    page.go_back()
    click_text(page, "Show the padding")
    ((_, step),) = read_close_up(page)[2].outlined
    assert step in padding
    expect(get_readout(page)).to_contain_text(
        f"Padding 0 + output {output_values[padding].max():.0f}"
    )


def test_input_text_never_contradicts_the_spike(page, stop_analysis):
    pick_part(page, "input")
    expect(page.locator("[data-figure=band]")).to_contain_text("The band near")
    descriptions = page.evaluate(
        """async () => {
          const load = (path) => import(new URL(`lens/static/${path}`, document.baseURI).href);
          const { view } = (await load("store/store.js")).state;
          const { relateCell } = await load("explore/relations.js");
          return Array.from({ length: 101 }, (_, step) => view.stages[0].neurons.map((neuron) =>
            relateCell(view, view.stages[0], { stage: "input", neuron, step }).text));
        }"""
    )
    says_above = np.strings.find(descriptions, " above ") >= 0
    assert np.array_equal(says_above, stop_analysis.stages[0].values)
    assert np.all(np.strings.find(descriptions, " 0 dB") < 0)


def test_neuron_adds_up_and_leads_back_to_its_source(page, model, stop_analysis):
    pick_part(page, "module2")
    (grid,) = read_close_up(page)
    assert_grid_shows(grid, stop_analysis.stage("module2").values)
    neuron, step = max(set(grid.values) - grid.outlined, key=grid.values.get)
    page.mouse.click(*grid.centers[neuron, step])
    wait_for_render(page)

    explanation = spikelens.explain(model, stop_analysis, "module2", neuron, step)
    *terms, voltage = [parse_number(row[-1]) for row in read_table(page, "#voltage-table")]
    assert sum(terms) == pytest.approx(voltage)
    assert voltage == pytest.approx(explanation.voltage, abs=0.0051)
    for name in ("module2-delays", f"module2-neuron{neuron}-synapses"):
        expect(page.locator(f"[data-figure={name}] [data-layer]").first).to_be_visible()

    page.locator("#voltage-table button").first.click()
    arrival = explanation.arrivals[0]
    expect(page.locator(".detail h2")).to_contain_text("Module 1")
    expect(get_readout(page)).to_contain_text(f"Neuron {arrival.neuron}, step {arrival.step}.")


def test_overview_moves_the_close_up_and_marks_are_counted(page, stop_analysis):
    pick_part(page, "tr2")
    assert read_close_up(page)[1].steps[-1] < 40
    overview = page.locator("[data-figure=tr2]")
    raster = overview.locator("[data-stage=tr2] rect")
    raster.scroll_into_view_if_needed()
    box = raster.bounding_box()
    page.mouse.click(box["x"] + box["width"] - 1, box["y"] + box["height"] / 2)
    assert read_close_up(page)[1].steps[-1] > 40

    page.get_by_label("Mark merged and lost spikes").check()
    merged_count = stop_analysis.reduction("tr2").merged.sum()
    expect(overview.locator(".key")).to_contain_text(f"{merged_count:,} merged")
    rings = overview.locator("[data-layer=Points] path").first.get_attribute("d")
    assert rings.count("M") == merged_count
    expect(page.locator(CLOSE_UP)).to_have_attribute("aria-label", re.compile("145 → 49 steps"))


def test_votes_add_up_and_brushing_changes_the_answer(page, model, stop_analysis):
    pick_part(page, "keyword")
    votes = compute_votes(model, stop_analysis)
    table = np.array([list(map(parse_number, row[1:])) for row in read_table(page, "#tally")])
    assert table[:3].sum(axis=0) == pytest.approx(table[3])
    assert table[3] == pytest.approx(list(votes.logits.values()), abs=0.0051)
    expect(page.locator(".finding")).to_contain_text("What matters most")

    spectrogram = page.locator("[data-figure=importance] [data-layer=Cells] rect").bounding_box()
    y = spectrogram["y"] + spectrogram["height"] / 2
    page.mouse.move(spectrogram["x"] + spectrogram["width"] * 10.5 / 101, y)
    page.mouse.down()
    page.mouse.move(spectrogram["x"] + spectrogram["width"] * 45.5 / 101, y, steps=3)
    page.mouse.up()
    silenced = np.zeros((101, 64), bool)
    silenced[10:46] = True
    without_s = model.analyze_segment(stop_analysis.segment, silenced)
    assert without_s.keyword != "stop"
    assert_shows(page, without_s)
    expect(page.locator(".detail h2")).to_have_text(f"Why “{without_s.keyword}”?")

    click_text(page, "Restore the sound")
    assert_shows(page, stop_analysis)
    click_text(page, "Silence the top 3 patches")
    page.locator(".brushable").press("ArrowRight")
    page.keyboard.press("Enter")
    wait_for_render(page)
    assert read_state(page, "silenced")[3:] == [[8, 16, 0, 64]]
    pick_part(page, "sound")
    expect(page.locator("#notices")).to_contain_text("Part of the sound is silenced")


def test_energy_constants_change_every_figure(page, stop_analysis):
    energy = stop_analysis.energy
    pick_part(page, "energy")
    rows = read_table(page, "#energy-working")
    operations = [parse_number(row[3]) for row in rows[:4]]
    assert operations == [counts.accumulations for counts in energy.modules]

    addition = page.get_by_label("One addition").and_(page.locator("input"))
    addition.fill("1.8")
    doubled = f"{2 * energy.network_uj:.2f} µJ"
    expect(page.locator("#energy-total")).to_have_text(doubled)
    assert read_table(page, "#energy-working")[4][-1] == doubled
    for invalid_text in ("-1", ""):
        addition.fill(invalid_text)
        expect(page.locator(".detail .problem")).to_contain_text("still use 1.8 pJ")
    addition.fill("0.0009")
    expect(page.locator("#energy-total")).to_have_text(f"{energy.network_uj / 1000:#.2g} µJ")
    click_text(page, "Use the standard constants")
    expect(addition).to_have_value("0.9")
