import time
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from graphgonet_dashboard.jobs import runner, store
from graphgonet_dashboard.server.settings import Settings, settings
from graphgonet_dashboard.views.modules import RESULTS
from graphgonet_dashboard.widgets import library
from graphgonet_dashboard.widgets.models import MODELS
from streamlit.testing.v1 import AppTest

from graphgonet_core.figures.module_network import module_network
from graphgonet_core.figures.modules import score_parts
from graphgonet_core.locations import EXAMPLES
from graphgonet_core.profiles import read_profiles
from graphgonet_core.snsvm import Cell, Result
from graphgonet_core.snsvm.comparison import common_terms, comparable

RECTUM = EXAMPLES / "tcga_rectum_examples.tsv.gz"


@pytest.fixture(scope="module")
def mds():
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


def opened():
    return AppTest.from_function(modules_page, default_timeout=60).run()


def said(app):
    assert not app.exception
    return " ".join(element.value for element in [*app.markdown, *app.info, *app.error]).replace("\\", "")


def press(app, label):
    return next(button for button in app.button if button.label == label).click().run()


def test_the_sliders_follow_the_papers_way_and_lead_to_enriched_terms(home, mds):
    app = opened()
    assert f"**{len(mds.module().genes)} genes**" in said(app)
    beta = float(said(app).partition("Raise the β slider to ")[2].split()[0])
    app.select_slider[1].set_value(beta).run()
    count = (mds.enrichment(Cell(mds.chosen.sparsity, beta))["fdr"] <= 0.05).sum()
    assert f"**{count} terms are enriched**" in said(app)
    assert [slider.value for slider in press(app, "Sparsest").select_slider] == [512, 0]
    assert not home.exists()


def test_a_demo_takes_no_files(home):
    Settings(demo=True).export()
    app = opened()
    assert "genes**" in said(app) and not app.file_uploader


def test_a_commands_result_with_an_empty_module(home, mds, tmp_path):
    replace(mds, selection=mds.selection.assign(weight=0.0)).save(tmp_path / "empty")
    Settings(results=(tmp_path / "empty",)).export()
    assert "No gene is selected here" in said(opened())


def test_a_score_is_shown_gene_by_gene_and_adds_up(home, mds):
    scores, app = mds.score(read_profiles(RECTUM)), opened()
    sample = scores.total.index[0]
    assert score_parts(scores, sample, 5)["contribution"].sum() == pytest.approx(scores.total[sample])
    box = "fit file: Expression file"
    app.file_uploader(key=box).set_value(("r.tsv.gz", RECTUM.read_bytes(), "text/plain")).run()
    assert f"scores {scores.total[sample]:+.2f}" in said(app)
    app.file_uploader(key=box).set_value(
        ("l.gz", (EXAMPLES / "leukaemia.tsv.gz").read_bytes(), "text/plain")
    ).run()
    assert "another platform" in said(app)


@pytest.mark.parametrize("cell", [Cell(512, 0), Cell(2, 4), Cell(1, 64)])
def test_the_drawing_has_every_edge_and_no_two_genes_in_one_place(mds, cell):
    module = mds.module(cell)
    network = module_network(module, module.genes.index[:3])
    assert len({(node["x"], node["y"]) for node in network.nodes}) == module.genes["drawn"].sum()
    assert len(network.edges) == len(module.edges)
    assert [node["id"] for node in network.nodes if node["shape"] == "diamond"] == list(
        module.genes.index[:3]
    )
    linked = module_network(module, lone_genes=False)
    assert set(linked.get_nodes()) == {*module.edges["a"], *module.edges["b"]}


def test_a_fit_from_the_page_is_compared_with_a_model_of_its_cohort(home, leukaemia, leukaemia_model):
    logs, is_t = np.log2(leukaemia.profiles.values), (leukaemia.table["label"] == "T").to_numpy()
    markers = leukaemia.profiles.features[
        np.argsort(logs[~is_t].mean(axis=0) - logs[is_t].mean(axis=0))[:300]
    ]
    genes = leukaemia.profiles.genes.set_index("feature")["symbol"].filter(markers).unique()
    edges = "".join(f"{a},{b}\n" for a, b in pairwise(genes))
    app = opened()
    app.radio(key="fit.source").set_value("Leukaemia example").run()
    app.number_input(key="fit.repeats").set_value(1)
    app.file_uploader(key="fit file: Network").set_value(("chain.csv", edges.encode(), "text/csv")).run()
    press(app, "Start the fit")
    (job,), deadline = runner.jobs_of(home, RESULTS), time.monotonic() + 180
    while job.state == "running" and time.monotonic() < deadline:
        time.sleep(0.1)
    result = Result.load(job.destination)
    assert "there is none here" in said(press(app.run(), "Open the result"))

    leukaemia_model.save(store.new_folder(MODELS, home, "model"))
    assert "in the model **Leukaemia lineage**" in said(app.run())
    terms = common_terms(leukaemia_model, result)
    assert len(terms) and set(terms["term"]) <= set(result.enrichment().index)
    for label, term, rank in terms[["class", "term", "rank"]].to_numpy():
        assert leukaemia_model.top_terms(label, rank).index[-1] == term
    annotations = replace(result.annotations, terms=result.annotations.terms.rename(str.lower))
    assert not comparable(leukaemia_model, replace(result, annotations=annotations))
    other_classes = replace(result, about=replace(result.about, class_sizes={"BCR/ABL": 37, "NEG": 42}))
    assert comparable(leukaemia_model, result) and not comparable(leukaemia_model, other_classes)
