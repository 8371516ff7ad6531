"""The page, in a real browser. Without Chromium or Chrome on the path, the tests that need one are skipped."""

import pytest

from anaphor import show
from anaphor.cli import main
from tests import toy

TEXT = "Ines met her aunt.\nShe said <script>document.title = 'ran'</script> & left."


def result_of(text, *clusters, **details):
    def mention(start, end):
        return {"start": start, "end": end, "text": text[start:end], "score": 1.0, **details}

    listed = [[mention(*span) for span in spans] for spans in clusters]
    named = [{"id": n, "representative": each[0]["text"], "mentions": each} for n, each in enumerate(listed)]
    return {"text": text, "clusters": named}


RESULT = result_of(TEXT, [(0, 4), (9, 12)], [(9, 17), (19, 22)], [(13, 21), (28, 63)])  # the last crosses others


@pytest.fixture
def page(browser):
    page, problems = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: problems.append(request))
    yield page
    page.close()
    assert problems == []


def lit(page):
    return page.locator("main .lit").all_text_contents()


def focused(page):
    return page.evaluate("document.activeElement.textContent")


def test_text_stays_text(page):
    page.set_content(show(RESULT | {"id": "<script>alert(1)</script>.txt"}).html)
    assert page.locator(".text").text_content() == TEXT and page.title() == "Entities"
    assert page.locator("main h2").text_content() == "<script>alert(1)</script>.txt"
    assert page.locator("script").count() == 1


def test_a_cluster_is_lit_by_the_mouse_and_by_keys(page):
    page.set_content(show(RESULT).html)
    page.get_by_text("Ines", exact=True).hover()
    assert lit(page) == ["Ines", "her"]
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    assert lit(page) == ["her aunt", "Sh", "e"]  # in pieces, where another mention ends
    for key, wanted in [("ArrowRight", "Sh"), ("ArrowRight", "her aunt"), ("l", "her aunt ×2"), ("Enter", "her aunt")]:
        page.keyboard.press(key)
        assert focused(page) == wanted
    assert page.evaluate("getComputedStyle(document.activeElement, '::before').content") == '"2"'


@pytest.mark.parametrize(("cross_document", "expected"), [(True, ["sank", "sank"]), (False, ["sank"])])
def test_events_of_a_collection(page, cross_document, expected):
    result = result_of("It sank", [(3, 7)], type="wreck", arguments=[{"role": "arg1", "text": '"It"'}])
    page.set_content(show([result, result], cross_document).html)
    page.keyboard.press("Tab")
    assert lit(page) == expected and page.title() == "Events"
    assert page.locator("main span").first.get_attribute("title") == 'sank\nwreck\narg1: "It"'


def test_the_list_reaches_the_end_of_a_book(page):
    text = "Ines waited for a long time, and nothing came.\n" * 5000 + "Omar came."
    page.set_content(show(result_of(text, [(47 * n, 47 * n + 4) for n in range(5000)], [(235000, 235004)])).html)
    page.locator("button").last.click()
    assert focused(page) == "Omar" and page.evaluate("scrollY") > 50000


def test_the_cast_and_who_says_what(page):
    text = '"Go," said Ana.\n' * 400 + '"No," said Bo. "Hm."'
    result = result_of(text, [(6411, 6413)], [(11, 14), (27, 30)])
    result["clusters"][1] |= {"representative": '"><b>Ana', "names": ["Ana", "<i>Annie"], "type": "person"}
    speakers = {(0, 5): 1, (16, 21): 1, (6400, 6405): 0, (6415, 6420): None}
    result["speech"] = [{"start": start, "end": end, "speaker": who} for (start, end), who in speakers.items()]
    page.set_content(show(result).html)
    assert page.locator(".text").text_content() == text and page.locator(".text > div").count() > 1
    listed = [" ".join(each.split()) for each in page.locator("li").all_text_contents()]
    assert listed == ['"><b>Ana ×2 person speaks ×2 Ana, <i>Annie', "Bo ×1 speaks ×1"]
    assert [each.get_attribute("data-name") for each in page.locator("q").all()] == ['"><b>Ana', '"><b>Ana', "Bo", "?"]
    page.get_by_text("speaks ×1").click()
    assert focused(page) == '"No,"' and lit(page) == ['"No,"']


def test_a_notebook_shows_it_in_a_frame(page):
    page.set_content(show(RESULT)._repr_html_())
    assert page.frame_locator("iframe").locator(".text").text_content() == TEXT


def test_the_command_writes_the_page(toy_model, toy_pipeline, tmp_path):
    options = ["--model", str(toy_model), "--runtime", "torch", "--output", str(tmp_path / "a.html")]
    assert main(["predict", "--text", toy.TEXTS[0], *options]) == 0
    assert (tmp_path / "a.html").read_text(encoding="utf-8") == show(toy_pipeline(toy.TEXTS[0])).html
