"""The server's pages, in a real browser."""

import pytest

from tests import toy

TEXT = f"{toy.TEXTS[0]}\n<img src=x onerror=alert(1)> & </script>"


@pytest.fixture
def page(browser):
    page = browser.new_page()
    problems = []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("dialog", lambda dialog: problems.append(dialog))
    page.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or problems.append(request))
    yield page
    page.close()
    assert problems == []


def test_a_pasted_text_is_drawn_and_a_refusal_is_shown(page, serve, toy_pipeline):
    page.goto(serve(max_characters=200).url)
    page.get_by_label("Text").fill(TEXT)
    page.get_by_role("button", name="Show").click()
    picture = page.frame_locator("iframe")
    assert picture.locator(".text").text_content() == TEXT
    picture.locator("main span").first.focus()
    assert picture.locator("main .lit").all_text_contents()[:2] == ["Marta", "She"]
    assert page.locator("#resolved p").text_content() == toy_pipeline(TEXT, resolve=True)["resolved_text"]

    page.get_by_label("Text").fill("word " * 50)
    page.get_by_label("Text").press("Control+Enter")
    page.get_by_text("over 200 characters").wait_for()
    assert page.locator("iframe").is_hidden() and page.locator("#resolved").is_hidden()

    page.get_by_role("link", name="API", exact=True).click()
    page.get_by_role("heading", name="POST /predict").wait_for()
    assert "number | null" in page.locator("tr", has_text="min_score").text_content()


def test_a_page_of_another_origin_cannot_use_the_server(page, serve, watched):
    own, other = serve(), serve()
    page.goto(f"{other.url}/health")  # unlike the pages, it has no policy that would stop it from asking
    ask = """([url, mode]) => fetch(url, {
        method: "POST", mode, headers: {"Content-Type": "application/json"}, body: '{"inputs": "Marta"}'
    }).then(response => response.status, () => "blocked")"""
    assert page.evaluate(ask, [f"{own.url}/predict", "cors"]) == "blocked"
    assert page.evaluate(ask, [f"{own.url}/predict", "no-cors"]) in (0, "blocked")
    assert watched.batches == []
    assert page.evaluate(ask, [f"{other.url}/predict", "cors"]) == 200
