"""Moving about the model's pages in Chromium: Back, reload and links, the keyboard, downloads and a phone."""

import io
import re
from pathlib import Path
from urllib.parse import parse_qs, urlsplit
from xml.etree import ElementTree

import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

from graphgonet_core.interpretation.frequencies import class_terms
from graphgonet_core.locations import DEMO_MODEL

OTHER_MODEL = Path(__file__).parents[1] / "released" / "model-1"
# Pairs of labels that overlap in a figure, and labels that leave it.
COLLISIONS = """() => [...document.querySelectorAll(".js-plotly-plot")].flatMap((plot) => {
  const frame = plot.getBoundingClientRect();
  const labels = [...plot.querySelectorAll("[class$=tick] text, .textpoint text, .legendtext, [class$=title] text")]
    .map((label) => [label.textContent, label.getBoundingClientRect()]).filter(([text]) => text);
  const touch = (a, b) => a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 4 && b.top < a.bottom - 4;
  return labels.flatMap(([text, box], number) => [
    ...(box.left < frame.left - 2 || box.right > frame.right + 2 ? [[text]] : []),
    ...labels.slice(number + 1).filter(([, other]) => touch(box, other)).map(([other]) => [text, other]),
  ]);
})"""


@pytest.fixture(scope="module")
def server(serve):
    return serve("--model", DEMO_MODEL, "--model", OTHER_MODEL)


def parameters(page):
    return {name: ",".join(values) for name, values in parse_qs(urlsplit(page.url).query).items()}


def settle(page, title):
    expect(page.get_by_role("heading", level=1)).to_have_text(title)
    expect(page.locator("[data-test-script-state=notRunning]")).to_be_attached()


def sidebar(page, title):
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
    settle(page, title)


def choose(page, label, option):
    page.get_by_role("combobox", name=label).fill(option)
    page.get_by_role("option", name=option).click()


def term_heading(page):
    return page.get_by_role("heading", level=2).first


def test_back_and_the_sidebar_restore_terms_clusters_and_validation(server, visit, demo_model):
    page = visit(f"{server.url}/terms?class=lusc&top=5")
    box, top = page.get_by_role("combobox", name="Class"), class_terms(demo_model, "UVM", 5).table
    expect(box).to_have_value(re.compile("LUSC"))
    choose(page, "Class", "Uveal")
    figure = page.locator(".st-key-figure-frequent-terms")
    expect(page.get_by_text("For Uveal melanoma")).to_be_visible()
    settle(page, "Terms")
    bar = figure.locator(".barlayer .point").nth(1)
    bar.hover(force=True)
    expect(figure.locator(".hovertext")).to_contain_text(top.index[1])  # Plotly clicks what it hovers over
    bar.click(force=True)
    expect(term_heading(page)).to_have_text(top["name"].iloc[1])
    page.go_back()
    expect(box).to_have_value(re.compile("UVM"))
    page.go_back()
    expect(box).to_have_value(re.compile("LUSC"))

    sidebar(page, "Clusters")
    choose(page, "True classes", "Lung adeno")
    page.keyboard.press("Escape")
    expect(page.get_by_text("commonest class")).to_have_count(0)
    cut = page.get_by_role("slider", name="Clusters")
    cut.press("End")
    finest = str(min(demo_model.test.by_class.at["LUAD", "samples"], 100))
    expect(page.get_by_text(f"Cut into {finest} at")).to_be_visible()
    sidebar(page, "Validation")
    page.get_by_role("radio", name="Number of samples").click()
    expect(page).to_have_url(re.compile("study=size"))
    sidebar(page, "Clusters")
    expect(page.get_by_text(f"Cut into {finest} at")).to_be_visible()
    assert parameters(page) == {"classes": "LUAD", "cut": finest}
    page.go_back()
    expect(page.get_by_text("The paper's figure 2b")).to_be_visible()
    page.go_back()
    expect(page.get_by_text("The paper's figure 2a")).to_be_visible()
    page.go_back()
    expect(page.get_by_text(f"Cut into {finest} at")).to_be_visible()

    # Another model lacks that class. That is no fault of a link's, and one Back undoes it.
    page.get_by_role("combobox", name="Model").click()
    page.get_by_role("option").last.click()
    expect(page).to_have_url(re.compile(r"clusters\?model=[^&]+$"))
    expect(page.get_by_text("not among the choices")).to_have_count(0)
    page.go_back()
    expect(page.get_by_text(f"Cut into {finest} at")).to_be_visible()


def test_search_by_keyboard_with_back_reload_and_downloads(server, visit, demo_model):
    page = visit(f"{server.url}/search")
    box, matches = page.get_by_role("searchbox"), page.get_by_role("table", name="terms", exact=True)

    def find(words, then):
        box.fill(words)
        box.press("Enter")
        expect(page.get_by_text(then).first).to_be_visible()

    find("Jane Roe", "No term or gene matches")
    assert parameters(page) == {}
    find("cell cycle", "terms match")
    second = matches.get_by_role("link").nth(1)
    name = second.inner_text()
    second.press("Enter")
    expect(term_heading(page)).to_have_text(name)
    assert "cell" not in page.url and "cycle" not in page.url
    # On a slow line, the page can run again before the box's own script has come.
    held = []
    page.route("**/TextInput*.js", lambda route: held.append(route))
    page.reload()
    expect(term_heading(page)).to_have_text(name)
    matches.get_by_role("link").first.click()
    expect(term_heading(page)).not_to_have_text(name)
    page.go_back()
    expect(term_heading(page)).to_have_text(name)
    held.pop().continue_()
    expect(box).to_have_value("cell cycle")
    expect(matches.get_by_role("link")).to_have_count(6)

    find("tyr", "(tyrosinase) feeds")
    page.get_by_text("Matching terms").click()
    expect(page.get_by_text("(tyrosinase) feeds")).to_have_count(0)
    page.go_back()
    expect(page.get_by_text("(tyrosinase) feeds")).to_be_visible()
    page.go_back()
    expect(term_heading(page)).to_have_text(name)
    gene = page.get_by_role("table", name="genes", exact=True).get_by_role("link").first
    symbol = gene.inner_text()
    gene.press("Enter")
    expect(box).to_have_value(symbol)
    assert "Jane" not in server.log

    sidebar(page, "Terms")
    label = demo_model.classes[0]
    top, class_name = class_terms(demo_model, label, 10).table, demo_model.card.class_names[label]
    figure = page.locator(".st-key-figure-frequent-terms")
    expect(figure.locator(".barlayer")).to_have_count(2)

    def download(kind):
        figure.get_by_role("button", name="Download").press("Enter")
        with page.expect_download() as started:
            page.get_by_role("button", name=kind).press("Enter")
        page.keyboard.press("Escape")
        expect(page.get_by_role("button", name=kind)).to_have_count(0)
        words = re.split(r"[-_.]", started.value.suggested_filename)
        assert {*class_name.lower().split(), *demo_model.card.name.lower().split(), kind.lower()} <= set(
            words
        )
        return io.BytesIO(started.value.path().read_bytes())

    text = "".join(ElementTree.parse(download("SVG")).getroot().itertext())
    assert all(
        part in text for part in (class_name, demo_model.card.name, "A star", top["heading"].iloc[0][:4])
    )
    assert Image.open(download("PNG")).width > 2000
    numbers = pd.read_csv(download("CSV"), index_col="id")
    assert numbers["selections"].equals(top["selections"]) and "A star" in numbers["note"].iloc[0]
    assert numbers[["class", "model"]].iloc[0].tolist() == [class_name, demo_model.card.name]

    figure.get_by_role("button", name="Open a term").press("Enter")
    page.get_by_role("menuitem").nth(2).press("Enter")
    expect(term_heading(page)).to_have_text(top["name"].iloc[2])


def test_on_a_phone_no_labels_collide_and_a_swipe_scrolls(server, visit):
    phone = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
    page = visit(f"{server.url}/model", user_agent="Mozilla/5.0 (Linux; Android 14) Mobile", **phone)
    main = page.get_by_test_id("stMain")
    expect(page.locator(".st-key-confusion .subplot.x2y2").first).to_be_attached()  # the matrix has folded
    expect(page.get_by_text(" was called ").first).to_be_attached()
    for title, figures in [("Model", 4), ("Terms", 3), ("Validation", 1), ("Clusters", 2)]:
        if title != "Model":
            page.get_by_test_id("stExpandSidebarButton").tap()
            sidebar(page, title)
        expect(page.locator(".js-plotly-plot:has(.xtick)")).to_have_count(figures)
        page.evaluate("document.fonts.ready")
        assert page.evaluate(COLLISIONS) == []
        assert main.evaluate("main => main.scrollWidth <= main.clientWidth")

    tree = page.locator(".st-key-dendrogram")
    expect(tree.locator(".x2tick")).to_have_text(["Cluster", "Class", "Tissue", "Wrong"])
    labels = tree.locator(".textpoint").all_text_contents()
    assert "BRCA" in labels and sum(map(str.isdigit, labels)) > 10
    tree.evaluate("tree => tree.scrollIntoView()")
    before, touch = main.evaluate("main => main.scrollTop"), page.context.new_cdp_session(page)
    for kind, y in [("touchStart", 600), ("touchMove", 500), ("touchMove", 300)]:
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": 80, "y": y}]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.wait_for_function("([main, top]) => main.scrollTop > top + 100", arg=[main.element_handle(), before])
