"""The bars and the subgraph in Chromium, on a phone. They need no server."""

from dataclasses import replace
from unittest.mock import patch

import pytest
from playwright.sync_api import expect

from graphgonet_core import figures, read_profiles
from graphgonet_core.locations import EXAMPLES

PHONE = {"viewport": {"width": 390, "height": 500}, "has_touch": True}


@pytest.fixture(scope="module")
def rectal(demo_model):
    return demo_model.explain(read_profiles(EXAMPLES / "tcga_rectum_examples.tsv.gz"))[0]


@pytest.fixture
def page(browser):
    context = browser.new_context(**PHONE)
    yield context.new_page()
    context.close()


def test_no_label_is_cut_off(page, rectal):
    chart = figures.relevance_chart(rectal, width=350).update_layout(font_family="Liberation Sans, Arial")
    page.set_content(chart.to_html())
    labels = page.locator(".annotation-text")
    expect(labels.first).to_contain_text(rectal.evidence.groups[0][0].heading[:15])
    boxes = labels.evaluate_all("all => all.map(label => label.getBoundingClientRect().toJSON())")
    assert min(box["left"] for box in boxes) >= 0 and max(box["right"] for box in boxes) <= 390


def test_a_finger_scrolls_the_page_until_the_subgraph_is_enlarged(page, rectal):
    page.set_content(figures.network_html(figures.subgraph_network(rectal)) + '<p style="height: 2000px">')
    box, touch = page.locator("#box[data-drawn]"), page.context.new_cdp_session(page)
    whole = float(box.get_attribute("data-scale"))

    def swipe():
        page.evaluate("scrollTo(0, 0)")
        for kind, ys in [
            ("touchStart", [250]),
            *(("touchMove", [y]) for y in range(230, 100, -20)),
            ("touchEnd", []),
        ]:
            touch.send(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": 20, "y": y} for y in ys]}
            )
        return page.evaluate("new Promise(done => requestAnimationFrame(() => done(scrollY)))")

    page.get_by_role("button", name="Zoom in").click()
    assert float(box.get_attribute("data-scale")) == pytest.approx(1.5 * whole, abs=0.02)
    assert swipe() == 0
    page.get_by_role("button", name="Fit").click()
    assert float(box.get_attribute("data-scale")) == whole
    assert swipe() > 0


def test_markup_and_brackets_in_a_name_do_not_stop_the_drawing(page, rectal):
    terms = tuple(replace(term, heading="<b>R & D (", name="[a & <i>") for term in rectal.evidence.terms)
    with patch.dict(vars(rectal), evidence=replace(rectal.evidence, terms=terms)):
        page.set_content(figures.network_html(figures.subgraph_network(rectal)))
    expect(page.locator("#box[data-drawn]")).to_be_visible()
