"""The patient page's logic, without a browser."""

import gc
import io
import weakref
import zipfile

import pytest
from graphgonet_dashboard.views import patient
from graphgonet_dashboard.widgets.patient import caseload as caseloads
from graphgonet_dashboard.widgets.patient.caseload import Caseload
from graphgonet_dashboard.widgets.patient.examples import examples
from streamlit.testing.v1 import AppTest

from graphgonet_core import RECIPES, train
from graphgonet_core.locations import EXAMPLES
from graphgonet_core.model.clinical import Clinical
from graphgonet_core.profiles import Upload
from graphgonet_core.reports import Case

RECTUM = Upload("rectum.tsv.gz", (EXAMPLES / "tcga_rectum_examples.tsv.gz").read_bytes())


@pytest.fixture
def open_page(monkeypatch):
    def run(model, *uploads):
        monkeypatch.setattr(patient, "current_model", lambda: model)
        app = AppTest.from_string(
            "from graphgonet_dashboard.views.patient import page; page()", default_timeout=60
        )
        app.session_state["caseload"] = loaded(model, *uploads)
        return app.run()

    return run


def loaded(model, *uploads):
    caseload = Caseload(model)
    return add(caseload, *uploads)


def add(caseload, *uploads):
    caseload.add(uploads)
    caseload.read()
    return caseload


def html(app):
    return " ".join(element.proto.body for element in app.get("html"))


def click(app, label):
    return next(button for button in app.button if label in button.label).click().run()


def test_every_part_works_with_one_member_of_the_papers_recipe(open_page, leukaemia):
    app = open_page(train(leukaemia, members=1, recipe=RECIPES["paper"], controls=0, device="cpu"))
    click(app, "Average of B")
    app.selectbox("term-choice").select_index(0).run()
    assert any("Chosen by" in element.proto.body for element in app.get("html"))
    for part in ("Differential", "Markers", "Key genes", "Similar patients", "Sample quality"):
        app.session_state["part"] = part
        assert not app.run().exception
    click(click(app, "Forget"), "All averages")
    assert app.session_state["caseload"].batch.calls()["Call"].tolist() == ["B", "T"]
    app.session_state["caseload"].view = "Side by side"
    assert not app.run().exception and len(app.get("plotly_chart")) == 1


def test_out_of_scope_shows_no_evidence(open_page, demo_model):
    app = click(open_page(demo_model), "Out of scope")
    assert "cannot name this sample" in html(app) and "Next step" in html(app)
    assert [tab.label for tab in app.tabs] == ["Sample quality", "Markers"] and not app.get("plotly_chart")


def test_any_gene_can_be_looked_up(open_page, demo_model):
    app = click(open_page(demo_model), "Breast tumour")
    app.session_state["part"] = "Markers"
    app.run().text_input[0].set_value("PD-L1, alk ros1; zzz")
    app.session_state["part"] = "Markers"
    app.run()
    assert all(f"<strong>{gene}</strong>" in html(app) for gene in ("CD274", "ALK", "ROS1", "HER2"))
    assert "zzz" in app.warning[0].value


def test_a_wrong_unit_is_refused_and_can_be_taken_back(open_page, demo_model):
    app = open_page(demo_model, RECTUM)
    app.session_state["caseload"].open(1)
    unit = f"unit-{app.session_state['caseload'].batch.files[0].key}"
    app.session_state["part"] = "Sample quality"
    app.run().selectbox(unit).select("TPM").run()
    caseload = app.session_state["caseload"]
    assert (caseload.view, caseload.position, caseload.batch.samples[1].receipt.unit) == (
        "One sample",
        1,
        "tpm",
    )
    app.session_state["part"] = "Sample quality"
    app.run().selectbox(unit).select("Log TPM").run()
    assert "not logarithms" in app.error[0].value
    app.selectbox(unit).select("As recognised").run()
    assert not app.error and [each.receipt.unit for each in caseload.batch.samples] == ["counts"] * 2


def test_a_refusal_stays_and_does_not_leave_the_last_answer_standing(demo_model):
    caseload = loaded(demo_model, *examples(demo_model)[0].files())
    assert caseload.view == "One sample"
    add(caseload, Upload("notes.txt", b"hello"))
    assert caseload.view == "All samples" and len(caseload.batch.samples) == 1
    add(caseload, RECTUM)
    assert caseload.batch.calls()["Outcome"].tolist()[3:] == ["Refused"]
    assert "sample sheet" not in caseload.batch.refused[0][1] and "headed" not in caseload.batch.refused[0][1]
    caseload.dismiss(caseload.batch.files[1])
    assert len(caseload.batch.files) == 2 and not caseload.batch.refused


def test_the_limit_counts_all_files_but_no_copies(demo_model, monkeypatch):
    monkeypatch.setattr(caseloads, "MAX_SAMPLES", 3)
    caseload = add(loaded(demo_model, RECTUM), RECTUM, RECTUM, Upload("other.tsv.gz", RECTUM.data))
    assert len(caseload.batch.samples) == 2 and "more than the 1 for which" in caseload.batch.refused[0][1]


def test_a_read_that_breaks_down_blocks_nothing(demo_model, monkeypatch):
    caseload = loaded(demo_model, RECTUM)
    monkeypatch.setattr(caseloads.File, "explain", lambda *arguments: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        add(caseload, Upload("odd.tsv", b"odd"))
    assert len(add(caseload).batch.samples) == 2 and caseload.batch.refused[0][0] == "odd.tsv"


def test_an_archive_gives_its_samples_and_names_what_it_cannot_read(demo_model):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(RECTUM.name, RECTUM.data)
        archive.writestr("broken.tsv", "hello")
    batch = loaded(demo_model, Upload("run.zip", file.getvalue())).batch
    assert len(batch.samples) == 2 and "broken.tsv" in batch.refused[0][0]


def test_another_model_reads_the_uploads_again_and_keeps_their_cases(demo_model, leukaemia_model):
    caseload = loaded(demo_model, RECTUM)
    caseload.batch.entries[1].notes.case = Case("H1", differential=("LUAD",))
    caseload.remove(caseload.batch.entries[0].notes)
    caseload.use(leukaemia_model)
    assert not add(caseload).batch.samples and "another platform" in caseload.batch.refused[0][1]
    caseload.use(demo_model)
    assert [entry.notes.case for entry in add(caseload).batch.entries] == [Case("H1")]


@pytest.mark.parametrize("sheet_first", [True, False])
def test_a_sample_sheet_describes_samples_loaded_before_or_after_it(demo_model, sheet_first):
    sheet = Upload(
        "sheet.csv", b"Sample;Site;Sex;Case\ntcga-dy-a0xa-01a-11r-a155-07;Liver;F;H2\nP9;lung;M;H3\n"
    )
    first, second = (sheet, RECTUM) if sheet_first else (RECTUM, sheet)
    caseload = add(loaded(demo_model, first), second)
    assert [each.clinical for each in caseload.batch.samples] == [Clinical(), Clinical("liver", "female")]
    assert caseload.batch.calls()["Case"].tolist() == ["", "H2"]
    (use,) = (file.contents.sheet_use for file in caseload.batch.files if file.contents.sheet)
    assert "1 of the 2 samples" in use and "P9" in use
    caseload.describe(caseload.batch.entries[1].notes, Clinical("lung", "female"))
    assert add(caseload, Upload("notes.txt", b"hello")).batch.samples[1].clinical.site == "lung"


def test_a_faulty_sheet_is_refused_as_a_sheet(demo_model):
    caseload = loaded(demo_model, Upload("sheet.csv", b"sample,sex\nP1,yes\n"))
    assert "Write female or male" in caseload.batch.refused[0][1]


def test_a_small_panel_is_told_how_many_genes_it_has(demo_model, breast_counts):
    some = breast_counts.loc[breast_counts.index.intersection(demo_model.graph.features)[::100][:20], ["P1"]]
    caseload = loaded(demo_model, Upload("panel.csv", some.to_csv(index_label="entrez_id").encode()))
    assert "Only 20 " in caseload.batch.refused[0][1]


def test_forgetting_frees_the_patient_the_file_and_the_case(open_page, demo_model):
    upload = Upload("patient.tsv", examples(demo_model)[demo_model.classes.index("BRCA")].files()[0].data)
    app = open_page(demo_model, upload)
    (sample,) = app.session_state["caseload"].batch.entries
    sample.notes.case = Case("H1")
    for part in ("Markers", "Key genes", "Sample quality"):
        app.session_state["part"] = part
        app.run()
    held = [weakref.ref(each) for each in (sample.explanation, upload, sample.notes.case)]
    del sample, upload
    click(app, "Forget")
    gc.collect()
    assert [each() for each in held] == [None] * 3 and app.title
