"""Enters the exercises of docs/teaching.md in the page, and expects the guide's answers."""

import re
from pathlib import Path

from playwright.sync_api import expect

from browser_helpers import wait_for_render

GUIDE = (Path(__file__).parents[2] / "docs/teaching.md").read_text("utf-8")


def read_exercise(number):
    """Return the code spans of the exercise `number`, and those of its answer."""
    rows = re.findall(rf"^\| {number} \|.*", GUIDE.split("## Exercises")[1], re.MULTILINE)
    return [re.findall(r"`(.+?)`", row) for row in rows]


def enter_values(page, mode, **values):
    page.get_by_role("button", name=mode, exact=True).click()
    for label, value in values.items():
        wait_for_render(page)
        field = page.locator(".sandbox-controls").get_by_label(label, exact=True)
        field.fill(value)
        field.press("Enter")
    wait_for_render(page)


def expect_result(page, description):
    expect(page.locator("[data-tool=sandbox] .plot")).to_have_accessible_name(description)


def expect_step_count(page, stage, step_count):
    button = page.locator(f"#map-band [data-pick={stage}]")
    expect(button).to_have_accessible_name(re.compile(f": {step_count} steps"))


def test_every_exercise_is_entered_here():
    assert [len(read_exercise(number)) for number in range(1, 9)] == [2] * 7 + [0]


def test_sandbox_exercises(open_page):
    page = open_page("?tab=experiment&tool=sandbox")
    (window, hop, row), (tr_row, pooled_row) = read_exercise(1)
    enter_values(page, "TR", Window=window, Hop=hop, Input=row)
    expect_result(page, f"TR: {tr_row}. Pooling: {pooled_row}.")

    (window, hop, row), (tr_row, name) = read_exercise(2)
    enter_values(page, "TR", Window=window, Hop=hop, Input=row)
    expect_result(page, re.compile(f"^TR: {tr_row}\\."))
    expect(page.locator("[data-tool=sandbox] h2")).to_contain_text(f"{name}:")

    (skip, output), (right_sum, left_sum) = read_exercise(3)
    enter_values(page, "NAR", Skip=skip, Output=output)
    expect_result(page, f"Sum: {right_sum}.")
    page.get_by_label("Put the zeros on the left").check()
    expect_result(page, f"Sum: {left_sum}.")

    (rows, second_delay), (first_delay, step) = read_exercise(4)
    enter_values(
        page, "Delays", Inputs=rows, **{"Delay of B": second_delay, "Delay of A": first_delay}
    )
    expect(page.locator("[data-tool=sandbox] .tool-caption")).to_contain_text(
        f"meet at step {step}:"
    )


def test_what_if_exercises(open_page):
    page = open_page("?tab=experiment&model=default")
    (nar_step_count, reduction), (tr_step_count, pooled_step_count) = read_exercise(5)
    expect_step_count(page, "nar1", nar_step_count)
    expect_step_count(page, "tr1", tr_step_count)
    page.get_by_label("Shorten 1").select_option(reduction)
    expect_step_count(page, "pool1", pooled_step_count)

    (window, hop), (step_count,) = read_exercise(6)
    page.get_by_role("button", name="As trained").click()
    page.get_by_label("Window 1").select_option(window)
    page.get_by_label("Hop 1").select_option(hop)
    expect_step_count(page, "tr1", step_count)

    (preset,), (step_count,) = read_exercise(7)
    page.get_by_role("button", name=preset).click()
    expect_step_count(page, "tr1", tr_step_count)
    expect(page.get_by_label("Skip 1")).to_have_value("left")
    expect_step_count(page, "nar1", step_count)
