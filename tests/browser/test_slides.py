import re
import zipfile
from xml.etree import ElementTree

from playwright.sync_api import expect

from audio_helpers import encode_audio, load_example
from browser_helpers import assert_accessible, upload_file

FILE_NAME = "<b>é & <script>.wav"
LIST_CLIPPED_TEXTS = """() => [...document.querySelectorAll("body > svg")].flatMap((slide) => {
  const frame = slide.getBoundingClientRect();
  return [...slide.querySelectorAll("text")].filter((text) => {
    const box = text.getBoundingClientRect();
    const isInsideX = box.left >= frame.left && box.right <= frame.right;
    return box.width && !(isInsideX && box.top >= frame.top && box.bottom <= frame.bottom);
  }).map((text) => text.textContent);
})"""


def normalize_spaces(text):
    return " ".join(text.split())


def read_slide_text(archive, name):
    root = ElementTree.fromstring(archive.read(name))
    assert root.get("viewBox") == "0 0 1280 720"
    assert not root.findall(".//{*}image")
    return normalize_spaces(" ".join(each.text or "" for each in root.findall(".//{*}text")))


def test_class_pack_holds_the_lesson_on_the_current_recording(open_page, tmp_path):
    page = open_page("?lesson=1", size=(1280, 720), color_scheme="dark")
    upload_file(page, FILE_NAME, encode_audio(load_example("left")))
    with page.expect_download() as download:
        page.get_by_role("button", name="Slides and worksheet").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        archive.extractall(tmp_path)
        names = [name for name in archive.namelist() if name.endswith(".svg")]
        map_text, *slide_texts = (read_slide_text(archive, name) for name in names)
    assert FILE_NAME in map_text

    questions, answers = [], []
    assert len(slide_texts) == 20
    for question_text, answer_text in zip(slide_texts[::2], slide_texts[1::2], strict=True):
        page.keyboard.press("PageDown")
        questions.append(normalize_spaces(page.inner_text("#lesson-question")))
        answers.append(normalize_spaces(page.inner_text("#lesson-answer")).removeprefix("Answer: "))
        page.keyboard.press("PageDown")
        assert questions[-1] in question_text
        assert answers[-1] not in question_text
        assert answers[-1] in answer_text
        assert f"{FILE_NAME}, heard as “left”" in answer_text

    viewer = page.context.browser.new_page(viewport={"width": 1280, "height": 720})
    viewer.goto((tmp_path / "slides.html").as_uri())
    assert viewer.evaluate(LIST_CLIPPED_TEXTS) == []
    assert len(re.findall(rb"/Type /Page\b", viewer.pdf(prefer_css_page_size=True))) == 21
    for name, expected_answers in (("worksheet", []), ("answers", answers)):
        viewer.goto((tmp_path / f"{name}.html").as_uri())
        expect(viewer.locator("body")).to_contain_text(FILE_NAME)
        expect(viewer.locator("b, script")).to_have_count(0)
        expect(viewer.locator(".question")).to_have_text(questions)
        expect(viewer.locator(".answer")).to_have_text(expected_answers)
        expect(viewer.locator(".correct")).to_have_count(len(expected_answers))
    assert_accessible(viewer)
    viewer.close()
