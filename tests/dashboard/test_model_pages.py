import re
from copy import copy
from dataclasses import replace

import pytest
from streamlit.testing.v1 import AppTest

from graphgonet_core import train
from graphgonet_core.interpretation.frequencies import class_terms
from graphgonet_core.network.recipes import RECIPES
from graphgonet_core.validation.summary import StudyAccuracy

FIGURES = {"model": 4, "terms": 3, "clusters": 2, "search": 1}
MARKUP = "<b>x</b> ![y](z.png)"


@pytest.fixture
def open_page(monkeypatch):
    def run(name, model, **address):
        monkeypatch.setattr(f"graphgonet_dashboard.views.{name}.current_model", lambda: model)
        app = AppTest.from_string(
            f"from graphgonet_dashboard.views.{name} import page\npage()", default_timeout=60
        )
        app.query_params.update(address)
        assert not app.run().exception
        return app

    return run


@pytest.fixture(scope="module")
def lone_paper_model(leukaemia):
    recipe = replace(RECIPES["paper"], ratio=0.01, epochs=2)
    return train(leukaemia, members=1, recipe=recipe, controls=0, device="cpu")


@pytest.fixture(scope="module")
def marked_up_model(leukaemia_model):
    model = leukaemia_model
    graph = replace(model.graph, terms=model.graph.terms.assign(name=MARKUP, definition=MARKUP))
    texts = {
        "name": MARKUP,
        "notes": (MARKUP,),
        "ontology": MARKUP,
        "class_names": {"B": MARKUP, "T": MARKUP},
    }
    ensemble = copy(model.ensemble)
    object.__setattr__(ensemble, "graph", graph)
    reference = replace(model.reference, patients=model.reference.patients.assign(tissue=MARKUP))
    return replace(model, card=model.card.model_copy(update=texts), ensemble=ensemble, reference=reference)


def tables(app):
    return "".join(element.proto.body for element in app.get("html"))


@pytest.mark.parametrize("name", FIGURES)
@pytest.mark.parametrize("kind", ["lone_paper_model", "marked_up_model"])
def test_every_page_draws_unusual_models_and_keeps_text_as_text(open_page, request, kind, name):
    model = request.getfixturevalue(kind)
    app = open_page(name, model, term=class_terms(model, model.classes[0], 1).table.index[0])
    figures = [chart.proto.spec for chart in app.get("plotly_chart")]
    assert len(figures) == FIGURES[name]
    assert not any(re.search(r"(<|\\u003c)b(>|\\u003e)x", figure) for figure in figures)
    assert not any("![y]" in text.value for text in [*app.markdown, *app.caption, *app.header])
    assert "<b>" not in tables(app)


def test_the_model_page_leads_with_the_verdict_and_chance_marks_no_term(open_page, leukaemia_model):
    assert open_page("model", leukaemia_model).success[0].value.startswith("The model is better than chance")
    study = StudyAccuracy(
        samples=9, accuracy=0.41, logistic_regression=0.52, commonest_class=0.63, left_out_whole=True
    )
    validation = leukaemia_model.card.cross_validation.model_copy(
        update={"better_than_chance": False, "studies": {"GSE1": study}}
    )
    model = replace(
        leukaemia_model, card=leukaemia_model.card.model_copy(update={"cross_validation": validation})
    )
    app = open_page("model", model)
    assert app.error[0].value.startswith("The model is no better than chance")
    assert re.search("GSE1.*Yes.*41%.*52%.*63%", tables(app))
    app = open_page("terms", model)
    assert "no better than chance" in app.warning[0].value
    assert "\\u2605" not in (spec := app.get("plotly_chart")[0].proto.spec) and "★" not in spec


@pytest.mark.parametrize("name", ["model", "terms", "clusters"])
def test_a_model_without_test_patients_says_so(open_page, leukaemia_model, name):
    reference = replace(leukaemia_model.reference, patients=leukaemia_model.reference.patients.head(0))
    assert "no test patients" in open_page(name, replace(leukaemia_model, reference=reference)).info[0].value


@pytest.mark.parametrize("spelling", ["UVM", "uvm", "Uveal melanoma (UVM)"])
def test_a_link_names_a_class_by_its_label_or_as_it_is_shown(open_page, demo_model, spelling):
    app = open_page("terms", demo_model, **{"class": spelling})
    assert app.selectbox[0].value == "UVM" and not app.warning


def test_a_link_to_what_is_not_there_says_so(open_page, leukaemia_model):
    app = open_page("terms", leukaemia_model, **{"class": "LUSC", "top": "many"})
    assert [warning.value.replace("\\", "")[-11:] for warning in app.warning] == [
        " This is B.",
        "This is 10.",
    ]
    app = open_page("search", leukaemia_model, match="nothing~0-4")
    assert "cannot repeat" in app.warning[0].value


def test_the_address_holds_what_was_found_and_never_what_was_typed(open_page, demo_model):
    app = open_page("search", demo_model)
    assert app.text_input[0].set_value("7299").run().query_params == {"gene": "TYR"}
    app.text_input[0].set_value("Jane Roe 1970").run()
    assert not app.query_params and "No term or gene matches" in app.info[0].value
    app.text_input[0].set_value("GO:0005634").run()
    assert not app.query_params and "cellular component" in app.info[0].value


def test_an_alias_is_said_to_be_one(open_page, demo_model):
    app = open_page("search", demo_model)
    app.text_input[0].set_value("p63").run()
    assert "p63 is an alias of" in app.markdown[0].value and "gene=TP63" in tables(app) and not app.header
    app.text_input[0].set_value("ERK").run()
    assert "ERK is an alias of" in app.markdown[0].value and "ERK1" in app.header[0].value


def test_a_link_to_a_gene_and_term_opens_both(open_page, demo_model):
    app = open_page("search", demo_model, gene="TYR", term="GO:0008150")
    assert (app.text_input[0].value, app.header[0].value) == ("TYR", r"biological\_process")


def test_choosing_classes_recuts_the_tree_and_offers_no_more_clusters_than_samples(open_page, demo_model):
    app = open_page("clusters", demo_model, cut="30")
    app.multiselect[0].select("UVM").run()
    samples = demo_model.test.by_class.at["UVM", "samples"]
    assert app.query_params == {"classes": "UVM"} and app.slider[0].value < app.slider[0].max == samples
