"""The report and a notebook's output in Chromium, which is offline and opens only files that the tests wrote."""

import shutil

import pytest

import truncverify as tv

playwright = pytest.importorskip("playwright.sync_api", reason="needs the 'browser' extra")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs chromium on PATH")

MARKUP = '<img src=x onerror="document.title = 1"></script>'
WIDE = "*".join(f"(x**2 + {n})" for n in range(1, 25))
PAPER = """
title = "A paper"
[[result]]
id = "one"
title = "Lemma 1"
[[result]]
id = "two"
title = "Lemma 2"
"""
CLAIMS = f"""
paper = "paper.toml"
[[claim]]
id = "gap"
title = "Hölder's gap"
states = "one"
statement = "x - alpha*log(1 + x/alpha) <= x**2/(2*alpha)"
assume = ["x >= 0", "alpha > 0"]
[[claim]]
id = "../x"
title = '''{MARKUP}'''
supports = "one"
statement = "x**2 >= x"
expect = "false"
tags = ["slip-up"]
[[claim]]
id = "wide"
supports = "two"
statement = "{WIDE} > 0"
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("browser")
    (folder / "paper.toml").write_text(PAPER)
    (folder / "claims.toml").write_text(CLAIMS, encoding="utf-8")
    results = tv.verify(folder, report=folder / "out", certificates=folder / "out", jobs=1)
    outputs = "".join(value._repr_html_() for value in (results[0], results[1].plot()))
    body = f'<body style="color: #fff; background: #000"><h4 id="outside">Outside</h4>{outputs}'
    (folder / "out/notebook.html").write_text(f'<!doctype html><meta charset="utf-8">{body}', encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser, folder):
    """Every visit also checks that the page asks for no other file and that its script raises nothing."""
    contexts, requests, errors = [], [], []

    def open_page(fragment="", name="index.html", **settings):
        contexts.append(browser.new_context(offline=True, **settings))
        page = contexts[-1].new_page()
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto((folder / "out" / name).as_uri() + fragment)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert len([url for url in requests if not url.startswith("data:")]) == len(contexts)
    assert errors == []


def shown(page):
    return page.evaluate("[...document.querySelectorAll('article')].filter(e => e.checkVisibility()).map(e => e.id)")


def test_markup_stays_text_and_an_id_stays_in_the_folder(visit, folder):
    page = visit("#claim--x")
    assert page.inner_text("#claim--x h4") == MARKUP
    assert page.locator("img").count() == 0
    assert sorted(path.name for path in folder.iterdir()) == ["claims.toml", "out", "paper.toml"]


def test_search_and_filter(visit):
    page = visit()
    for query, ids in {
        "HOLDER": ["claim-gap"],
        "1 + x/alpha": ["claim-gap"],
        "x^2 ≥ x": ["claim--x"],
        "slip-up": ["claim--x"],
        "lemma 2": ["claim-wide"],
        "(.*": [],
        "lemma 1": ["claim-gap", "claim--x"],
    }.items():
        page.fill("#search", query)
        assert shown(page) == ids, query
    page.select_option("#filter", "fails")
    assert shown(page) == ["claim--x"]
    assert page.get_by_role("status").inner_text() == "1 of 3 entries shown: “lemma 1”, All that fail"
    assert not page.is_visible("#result-two")
    page.press("#search", "Escape")
    assert shown(page) == []
    assert page.is_visible("#result-two")


def test_a_link_opens_its_claim_even_through_a_search(visit):
    page = visit("#claim-wide", viewport={"width": 900, "height": 400})
    playwright.expect(page.locator("#claim-wide h4")).to_be_in_viewport()
    page.fill("#search", "lemma 2")
    page.evaluate("location.hash = 'claim-gap'")
    playwright.expect(page.locator("#claim-gap h4")).to_be_in_viewport()
    bar = page.locator(".finder").bounding_box()
    assert page.locator("#claim-gap h4").bounding_box()["y"] >= bar["y"] + bar["height"]
    assert page.input_value("#search") == ""


def test_the_keyboard_finds_a_claim_and_copies_its_latex(visit):
    page = visit(permissions=["clipboard-read", "clipboard-write"])
    page.keyboard.type("/slip-up")
    for _ in range(10):
        page.keyboard.press("Tab")
        assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
        if page.evaluate("document.activeElement.textContent") == "Copy as LaTeX":
            break
    page.keyboard.press("Enter")
    playwright.expect(page.get_by_text("Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == r"x^{2} \ge x"

    page.evaluate("delete Navigator.prototype.clipboard")
    page.keyboard.press("Enter")
    assert page.evaluate("getSelection().toString()") == r"x^{2} \ge x"


# How many times lighter each piece of text is than its ground, as WCAG measures it.
CONTRASTS = """() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const light = colours => {
    for (const colour of colours) (canvas.fillStyle = colour), canvas.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map(value => ((value / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const grounds = node => (node ? [...grounds(node.parentElement), getComputedStyle(node).backgroundColor] : []);
  return [...document.querySelectorAll("body :is(h4, h5, p, a, dt, button, math, text, .badge)")].map(node => {
    const style = getComputedStyle(node);
    return light([...grounds(node), node.tagName === "text" ? style.fill : style.color]) / light(grounds(node));
  });
}"""


def test_text_stands_out_in_light_and_in_dark_and_print_is_light(visit):
    page = visit(color_scheme="light")
    assert max(page.evaluate(CONTRASTS)) < 1 / 4.5
    page.emulate_media(color_scheme="dark")
    assert min(page.evaluate(CONTRASTS)) > 4.5
    page.emulate_media(media="print")
    assert page.evaluate("getComputedStyle(document.body).color") == "rgb(31, 35, 40)"


def test_a_phone_never_scrolls_sideways(visit):
    page = visit(viewport={"width": 320, "height": 4000}, is_mobile=True, has_touch=True)
    page.tap("#unfold")
    assert len(shown(page)) == 3
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert page.evaluate("[...document.querySelectorAll('svg')].every(e => e.getBoundingClientRect().right <= 320)")


def test_print_shows_every_claim_and_proof_within_the_paper(visit):
    page = visit(viewport={"width": 673, "height": 900})
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    assert len(shown(page)) == 3
    assert page.is_visible("#claim-wide .proof > ol")
    assert page.locator("input:visible, button:visible").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 673
    page.emulate_media(media="screen")
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert shown(page) == []


def test_the_page_can_be_read_without_scripts(visit):
    page = visit(java_script_enabled=False)
    page.click("#result-one > summary")
    page.click("#claim-gap .source > summary")
    assert r"\frac{x^{2}}{2 \alpha}" in page.inner_text("#claim-gap .latex")
    assert page.locator("input:visible, button:visible").count() == 0


def test_a_notebooks_output_suits_its_theme_and_leaves_the_rest_alone(visit):
    page = visit(name="notebook.html")
    assert page.locator("math:visible").count() > 5
    assert page.locator(".plain:visible").count() == 0
    assert min(page.evaluate(CONTRASTS)) > 4.5
    outside = page.locator("#outside").bounding_box()
    page.evaluate("document.querySelectorAll('style').forEach(style => style.remove())")
    assert page.locator("#outside").bounding_box() == outside
    assert page.locator("math:visible").count() == 0
    assert page.locator(".plain:visible").first.inner_text().startswith("proved: x - alpha*log")
