import re

from playwright.sync_api import expect

from audio_helpers import encode_audio, load_example
from browser_helpers import assert_accessible, read_state, upload_file, wait_for_render
from lesson_helpers import solve_step

STEP_COUNT = 10
READ_SCREEN = """async () => {
  // A figure is drawn again one frame after its box has changed size.
  for (let count = 0; count < 3; count++) await new Promise(requestAnimationFrame);
  const getBox = (selector) => document.querySelector(selector).getBoundingClientRect();
  const isOffScreen = (each) => getBox(each).top < 0 || getBox(each).bottom > innerHeight;
  const problems = ["#map-band", ".lesson-step", ".lesson-buttons"].filter(isOffScreen);
  if (scrollY) problems.push("scrolled");
  if (getBox(".lesson-figure .plot").height < 170) problems.push("small figure");
  const texts = [...document.querySelectorAll(".lesson-figure .plot text")];
  const boxes = texts.map((each) => each.getBoundingClientRect());
  boxes.forEach((a, i) => boxes.slice(0, i).forEach((b, j) => {
    const width = Math.min(a.right, b.right) - Math.max(a.left, b.left);
    const height = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
    const isOverprinted = width > 1 && height > a.height / 3;
    if (isOverprinted) problems.push(`${texts[i].textContent} on ${texts[j].textContent}`);
  }));
  const number = document.querySelector("[aria-current=step]").textContent;
  return [number, document.querySelector("#lesson-answer").hasChildNodes(), problems];
}"""


def expect_step(page, number, is_revealed=False):
    expect(page.locator("[aria-current=step]")).to_have_text(str(number))
    expect(page.locator("#lesson-answer strong")).to_have_count(int(is_revealed))


def test_student_answers_every_step_by_touch(open_page, server):
    page = open_page("?lesson=1&example=go", size=(390, 844), has_touch=True, color_scheme="dark")
    steps = server.request_view("lesson", example="go").json()["steps"]
    choices = page.locator(".lesson-choices")
    for number, step in enumerate(steps, start=1):
        expect_step(page, number)
        expect(page.locator("#lesson-question")).to_have_text(step["question"])
        if number > 1:
            expect(page.locator("#lesson-title")).to_be_in_viewport(ratio=1)
            map_box = page.locator("#map-band").bounding_box()
            assert (
                page.locator("#lesson-title").bounding_box()["y"]
                >= map_box["y"] + map_box["height"]
            )
        assert read_state(page, "spotlight") == step["spotlight"]
        correct_choice = solve_step(step)
        wrong_choice = next(choice for choice in step["choices"] if choice != correct_choice)
        for choice, verdict in ((wrong_choice, "Not quite."), (correct_choice, "Right.")):
            choices.get_by_role("button", name=choice, exact=True).tap()
            expect(page.locator("#lesson-answer")).to_have_text(f"{verdict} {step['answer']}")
            expect(choices.locator(".correct")).to_have_text(correct_choice)
        expect(page.locator("#lesson-answer")).to_be_in_viewport(ratio=1)
        if number == STEP_COUNT:
            assert_accessible(page)
        page.locator(".lesson-buttons .primary").tap()
    assert read_state(page, "tab") == "experiment"


def click_through_lesson(page):
    """Press a clicker's forward keys through every screen, each of which must fit the viewport."""
    for number in range(1, STEP_COUNT + 1):
        for is_revealed, key in ((False, "PageDown"), (True, "ArrowRight")):
            assert page.evaluate(READ_SCREEN) == [str(number), is_revealed, []]
            page.keyboard.press(key)


def test_clicker_shows_every_screen_in_large_type_without_scrolling(open_page):
    page = open_page("?lesson=1&big=1&model=default", size=(1024, 768))
    page.locator("#model-picker select").focus()  # A list would take a clicker's keys.
    click_through_lesson(page)
    expect_step(page, STEP_COUNT, is_revealed=True)
    for key in ("PageUp", "ArrowLeft"):
        page.keyboard.press(key)
    expect_step(page, STEP_COUNT - 1, is_revealed=True)
    assert read_state(page, "model") == "default"
    assert_accessible(page)

    for example, width in (("silence", 1024), ("no", 1366)):
        page.set_viewport_size({"width": width, "height": 768})
        page.click(f"[data-example={example}]")
        page.get_by_role("button", name="Step 1:").click()
        wait_for_render(page)
        click_through_lesson(page)


def test_link_and_back_restore_the_step_and_its_answer(open_page):
    page = open_page("?lesson=5&answer=shown")
    expect_step(page, 5, is_revealed=True)
    page.get_by_role("button", name="Next").click()
    expect(page).to_have_url(re.compile(r"lesson=6$"))
    page.get_by_role("button", name="Try it").click()
    expect(page.locator("[data-figure=sandbox-tr]")).to_be_visible()
    page.go_back()
    expect_step(page, 6)
    page.go_back()
    expect_step(page, 5, is_revealed=True)

    page.click("[data-example=up]")
    expect_step(page, 5)
    page.keyboard.press("Escape")
    expect(page.locator(".lesson")).to_be_hidden()
    expect(page.locator(".map .dimmed")).to_have_count(0)
    page.click("#map-band [data-pick=nar1]")
    page.click("#tab-learn")
    expect_step(page, 5)


def test_lesson_keeps_the_model_and_the_recording(open_page):
    page = open_page("?lesson=99&model=baseline&answer=%3Cb%3E")
    expect(page.locator("#lesson-title")).to_have_text("Do TR and NAR help?")
    upload_file(page, "mine.wav", encode_audio(load_example("three")))
    question = page.inner_text("#lesson-question")
    page.click("[data-example=noise]")
    expect(page.locator("#lesson-question")).not_to_have_text(question)
    page.get_by_role("button", name="Your recording").click()
    expect(page.locator("#lesson-question")).to_have_text(question)

    page.get_by_role("button", name="Step 5").click()
    expect(page.locator(".lesson-prose")).to_contain_text("This network has no NAR.")
    assert read_state(page, "model") == "baseline"
    page.get_by_role("button", name="Switch to the default model").click()
    expect(page.locator("[data-figure=lesson-nar]")).to_be_visible()
    assert read_state(page, "recording.title") == "mine.wav"


def test_failed_request_hides_the_previous_sounds_question(open_page):
    page = open_page("?lesson=2")
    page.route("**/views/lesson", lambda route: route.abort())
    page.click("[data-example=off]")
    expect(page.get_by_role("button", name="Try again")).to_be_visible()
    expect(page.locator("#lesson-question")).to_be_hidden()
    page.unroute("**/views/lesson")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#lesson-question")).to_be_visible()
    expect(page.locator("#message .error")).to_have_count(0)


def test_delay_slides_into_place_unless_motion_is_reduced(open_page):
    count_frames = """() => new Promise((resolve) => {
      const plot = document.querySelector(".lesson-figure .plot");
      const titles = new Set();
      new MutationObserver(() => {
        const title = plot.querySelectorAll("[data-panel]")[1].dataset.panel;
        titles.add(title);
        if (title === "Training round 60") resolve(titles.size);
      }).observe(plot, { childList: true, subtree: true });
      document.querySelector(".lesson-buttons .primary").click();
    })"""
    page = open_page("?lesson=9")
    assert page.evaluate(count_frames) == 1
    page.keyboard.press("PageUp")
    page.emulate_media(reduced_motion="no-preference")
    assert page.evaluate(count_frames) > 10
