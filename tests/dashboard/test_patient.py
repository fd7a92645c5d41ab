"""The patient page's logic, without a browser."""

import gc
import weakref

import pytest
from graphgonet_dashboard.views import patient
from graphgonet_dashboard.widgets.patient import caseload as caseloads
from graphgonet_dashboard.widgets.patient.caseload import Caseload
from graphgonet_dashboard.widgets.patient.examples import examples
from streamlit.testing.v1 import AppTest

from graphgonet_core import RECIPES, train
from graphgonet_core.locations import EXAMPLES
from graphgonet_core.profiles import Upload

RECTUM = Upload("rectum.tsv.gz", (EXAMPLES / "tcga_rectum_examples.tsv.gz").read_bytes())


@pytest.fixture
def open_page(monkeypatch):
    def run(model, *uploads):
        monkeypatch.setattr(patient, "current_model", lambda: model)
        app = AppTest.from_string(
            "from graphgonet_dashboard.views.patient import page; page()", default_timeout=60
        )
        app.session_state["caseload"] = caseload = Caseload(model)
        caseload.add(uploads)
        return app.run()

    return run


def click(app, label):
    return next(button for button in app.button if label in button.label).click().run()


def test_every_part_works_with_one_member_of_the_papers_recipe(open_page, leukaemia):
    app = open_page(train(leukaemia, members=1, recipe=RECIPES["paper"], controls=0, device="cpu"))
    click(app, "Average of B")
    app.selectbox("term-choice").select_index(0).run()
    assert any("Chosen by" in element.proto.body for element in app.get("html"))
    for part in ("Key genes", "Similar patients", "Input receipt"):
        app.session_state["part"] = part
        assert not app.run().exception
    click(click(app, "Forget"), "All class averages")
    assert app.dataframe[0].value["Call"].tolist() == ["B", "T"]
    app.session_state["caseload"].view = "Side by side"
    assert not app.run().exception and len(app.get("plotly_chart")) == 1


def test_out_of_scope_shows_no_evidence(open_page, demo_model):
    app = click(open_page(demo_model), "Out of scope")
    assert "cannot name" in app.error[0].value
    assert not (app.exception or app.tabs or app.get("plotly_chart"))


def test_why_this_class_and_not_that_one(open_page, demo_model):
    app = click(open_page(demo_model), "Breast tumour")
    next(box for box in app.selectbox if box.label == "Why this class").select(
        "Rather than Normal tissue"
    ).run()
    assert any("carcinoma rather than Normal tissue" in text.value for text in app.markdown)


def test_a_wrong_unit_is_refused_and_can_be_taken_back(open_page, demo_model):
    app = open_page(demo_model, RECTUM)
    app.session_state["caseload"].open(1)
    app.session_state["part"] = "Input receipt"
    app.run().selectbox("unit-0").select("TPM").run()
    caseload = app.session_state["caseload"]
    assert (caseload.view, caseload.position, caseload.batch.samples[1].receipt.unit) == (
        "One sample",
        1,
        "tpm",
    )
    app.session_state["part"] = "Input receipt"
    app.run().selectbox("unit-0").select("Log TPM").run()
    assert "not logarithms" in app.error[0].value
    app.selectbox("unit-0").select("As recognised").run()
    assert not app.error and [each.receipt.unit for each in caseload.batch.samples] == ["counts"] * 2


def test_a_refusal_does_not_leave_the_last_answer_standing(demo_model):
    caseload = Caseload(demo_model)
    caseload.add(examples(demo_model)[0].files())
    assert caseload.view == "One sample"
    caseload.add([Upload("notes.txt", b"hello")])
    assert caseload.view == "All samples" and len(caseload.batch.samples) == len(caseload.batch.refused) == 1


def test_the_limit_counts_all_files_but_no_copies(demo_model, monkeypatch):
    monkeypatch.setattr(caseloads, "MAX_SAMPLES", 3)
    caseload = Caseload(demo_model)
    caseload.add([RECTUM])
    caseload.add([RECTUM, RECTUM, Upload("other.tsv.gz", RECTUM.data)])
    assert len(caseload.batch.samples) == 2 and "limit of 3" in caseload.batch.refused[0].refusal


def test_another_model_reads_the_uploads_again(demo_model, leukaemia_model):
    caseload = Caseload(demo_model)
    caseload.add([RECTUM])
    caseload.use(leukaemia_model)
    assert not caseload.batch.samples and "another platform" in caseload.batch.refused[0].refusal
    caseload.use(demo_model)
    assert len(caseload.batch.samples) == 2


def test_forgetting_frees_the_patient(open_page, demo_model):
    app = click(open_page(demo_model), "Breast tumour")
    patient = weakref.ref(app.session_state["caseload"].batch.samples[0])
    click(app, "Forget")
    gc.collect()
    assert patient() is None and app.title
