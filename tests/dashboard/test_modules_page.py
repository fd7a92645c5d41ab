import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import pandas as pd
import pytest
from graphgonet_dashboard.jobs import runner, store
from graphgonet_dashboard.server.settings import Settings, settings
from graphgonet_dashboard.views.modules import RESULTS
from graphgonet_dashboard.widgets import library
from graphgonet_dashboard.widgets.models import MODELS
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from graphgonet_core.figures.module_network import module_network
from graphgonet_core.locations import EXAMPLES
from graphgonet_core.snsvm import Cell, Result


@pytest.fixture(scope="module")
def example():
    return Result.load()


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setattr(library, "home", lambda: tmp_path / "ann")
    monkeypatch.setenv("GRAPHGONET_DASHBOARD", "{}")
    Settings().export()
    yield tmp_path / "ann"
    settings.cache_clear()


def modules_page():
    from graphgonet_dashboard.views.modules import page

    page()


def opened(**address):
    app = AppTest.from_function(modules_page, default_timeout=60)
    app.query_params.update(address)
    return app.run()


def said(app):
    assert not app.exception
    return " ".join(
        element.value for element in [*app.markdown, *app.info, *app.warning, *app.error]
    ).replace("\\", "")


def press(app, label):
    return next(button for button in app.button if button.label == label).click().run()


def test_it_opens_on_the_verdict_and_on_terms_that_both_methods_find(home, example):
    app = opened()
    assert "The SVM is better than chance" in said(app)
    assert f"**{len(example.module().genes)} genes**" in said(app)
    assert f"**{example.enrichment()['enriched'].sum()} terms are enriched**" in said(app)
    assert "terms are also enriched**" in said(app)
    assert [slider.value for slider in press(app, "Sparsest").select_slider] == [512, 0]
    assert "**No term is enriched**" in said(app)
    assert not home.exists()


def test_a_result_no_better_than_chance_shows_no_term(home, example, tmp_path):
    guessing = replace(example.validation, confusion=example.validation.confusion * 0 + 50)
    replace(example, validation=guessing).save(tmp_path / "noise")
    Settings(results=(tmp_path / "noise",)).export()
    app = opened()
    assert "no better than chance" in app.error[0].value
    assert "No term counts as enriched" in said(app) and "also enriched" not in said(app)


def test_a_released_result_says_that_it_is_not_calibrated(home):
    Settings(results=(Path(__file__).parent.parent / "released/snsvm-1",)).export()
    assert "not calibrated" in said(opened())


def test_a_demo_takes_no_files(home):
    Settings(demo=True).export()
    app = opened()
    assert "terms are also enriched**" in said(app) and not app.file_uploader


def test_a_commands_result_with_an_empty_module(home, example, tmp_path):
    replace(example, selection=example.selection.assign(weight=0.0)).save(tmp_path / "empty")
    Settings(results=(tmp_path / "empty",)).export()
    assert "No gene is selected here" in said(opened())


def test_only_a_sample_like_the_cohort_gets_a_score(home, example, leukaemia):
    profiles, app = leukaemia.profiles.take([0]), opened(tab="Score a patient")
    values = pd.Series(profiles.values[0], profiles.features.rename("probe"), name="P1")

    def upload(name, content):
        return said(app.file_uploader[0].set_value((name, content, "text/plain")).run())

    assert f"P1 scores {example.score(profiles).total.item():+.2f}, against T" in upload(
        "p.csv", values.to_csv().encode()
    )
    values.iloc[::50] *= 100
    text = upload("q.csv", values.to_csv().encode())
    assert "Unlike the cohort: P1" in text and "P1 scores" not in text
    assert "another platform" in upload("r.tsv.gz", (EXAMPLES / "tcga_rectum_examples.tsv.gz").read_bytes())


@pytest.mark.parametrize("cell", [Cell(512, 0), Cell(2, 4), Cell(1, 64)])
def test_the_drawing_has_every_edge_and_no_two_genes_in_one_place(example, cell):
    module = example.module(cell)
    network = module_network(module, module.genes.index[:3])
    assert len({(node["x"], node["y"]) for node in network.nodes}) == module.genes["drawn"].sum()
    assert len(network.edges) == len(module.edges)
    assert [node["id"] for node in network.nodes if node["shape"] == "diamond"] == list(
        module.genes.index[:3]
    )
    linked = module_network(module, lone_genes=False)
    assert set(linked.get_nodes()) == {*module.edges["a"], *module.edges["b"]}


def test_a_fit_from_the_page_is_compared_with_the_visitors_own_model(home, example, leukaemia_model):
    genes = [*example.module().genes["symbol"], *example.genes["symbol"][::20]]
    edges = "".join(f"{a},{b}\n" for a, b in pairwise(genes))
    app = opened(tab="Your own cohort")
    app.radio(key="fit.source").set_value("Leukaemia example").run()
    app.number_input(key="fit.repeats").set_value(1)
    app.radio(key="fit.network").set_value("My file").run()
    next(box for box in app.file_uploader if box.label == "Edges").set_value(
        ("chain.csv", edges.encode(), "text/csv")
    ).run()
    press(app, "Start the fit")
    (job,), deadline = runner.jobs_of(home, RESULTS), time.monotonic() + 180
    while job.state == "running" and time.monotonic() < deadline:
        time.sleep(0.1)
    replace(leukaemia_model, card=leukaemia_model.card.model_copy(update={"name": "Mine"})).save(
        store.new_folder(MODELS, home, "model")
    )
    text = said(press(app.run(), "Open the result"))
    assert "edges of chain.csv" in text and "in the model **Mine**" in text


def test_back_reload_keys_and_downloads_on_a_phone(serve, visit, example):
    def shows(cell):
        expect(page.get_by_text(f"{len(example.module(cell).genes)} genes", exact=True)).to_be_visible()

    page = visit(f"{serve('--demo').url.rstrip('/')}/modules", viewport={"width": 390, "height": 800})
    smoothnesses = example.settings.smoothnesses
    larger = example.chosen._replace(
        smoothness=smoothnesses[smoothnesses.index(example.chosen.smoothness) + 1]
    )
    shows(example.chosen)
    page.get_by_role("slider", name="Smoothness β").press("ArrowRight")
    shows(larger)
    held = []  # the sliders' script arrives only after Back, as it can on a slow line
    page.route("**/Slider*.js", lambda route: held.append(route))
    page.reload()
    shows(larger)
    page.go_back()
    shows(example.chosen)
    held.pop().continue_()
    expect(page.get_by_role("slider", name="Sparsity λ")).to_have_attribute(
        "aria-valuetext", f"{example.chosen.sparsity:g}"
    )
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
    with page.expect_download() as download:
        page.get_by_role("button", name="All tested terms").press("Enter")
    assert download.value.suggested_filename.startswith(
        "enriched-terms_t_t-against-b-lineage-leukaemia_sparsity"
    )
    assert set(pd.read_csv(download.value.path())["cell"]) == {str(example.chosen)}
