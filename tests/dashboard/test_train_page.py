import os

import pytest
from graphgonet_dashboard.jobs import runner, store
from graphgonet_dashboard.server.settings import Settings, settings
from graphgonet_dashboard.views import train
from graphgonet_dashboard.widgets import library
from graphgonet_dashboard.widgets.models import MODELS
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from graphgonet_core.io.archives import pack
from graphgonet_core.locations import DEMO_MODEL, EXAMPLES
from graphgonet_core.ontology import load_ontology
from graphgonet_core.profiles import Upload


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setattr(library, "home", lambda: tmp_path / "ann")
    monkeypatch.setenv("GRAPHGONET_DASHBOARD", "{}")
    yield tmp_path / "ann"
    settings.cache_clear()


@pytest.fixture
def started(home, monkeypatch):
    """The work that pages hand over. Each job is stopped at once."""
    works, start = [], runner.start

    def start_and_stop(job, kind, work, details, most):
        works.append(work)
        start(job, kind, work, details, most=most)
        job.stop()

    monkeypatch.setattr(runner, "start", start_and_stop)
    return works


def train_page():
    from graphgonet_dashboard.views.train import page

    page()


def switcher_page():
    import streamlit as st
    from graphgonet_dashboard.widgets import models

    models.show_switcher()
    st.text(models.current_model().card.name)


def give(app, box, name, content):
    next(each for each in app.file_uploader if each.label == box).set_value((name, content, "text/plain"))
    return app.run()


def give_labels(app, labels):
    return give(app, "Labels", "labels.csv", labels.to_csv(index=False).encode())


def give_files(app, labels):
    give(app, "Expression matrix", "matrix.tsv.gz", (EXAMPLES / "leukaemia.tsv.gz").read_bytes())
    return give_labels(app, labels)


def click(app, label):
    return next(button for button in app.button if button.label == label).click().run()


def texts(elements):
    return " ".join(element.value for element in elements).replace("\\", "")


def test_problems_come_before_the_start_and_a_stopped_job_resumes(leukaemia, started):
    table = leukaemia.table[3:].drop(columns="label").assign(batch=leukaemia.table["label"])
    app = give_files(AppTest.from_function(train_page, default_timeout=60).run(), table)
    assert "several columns that could be the label" in texts(app.error) and "--" not in texts(app.error)
    app.selectbox(key="train.label").select("molecular").run()
    assert "not in labels.csv were left out (3)" in texts(app.warning)
    assert "Left out, with fewer than 5 patients" in texts(app.warning)
    app.selectbox(key="train.label").select("lineage").run()
    assert "confounded with batch" in texts(app.warning)
    app.multiselect(key="train.leave_out").select("label: T").run()
    assert "Training needs two classes" in texts(app.error)
    app.multiselect(key="train.leave_out").set_value(["molecular: BCR/ABL"]).run()
    app.selectbox(key="train.ontology").set_value("hallmarks")
    app.number_input(key="train.terms").set_value(7)
    app.number_input(key="train.members").set_value(3)
    app.button(key="train-start").click().run()
    given = started[0].keywords
    assert (given["members"], given["recipe"].terms, given["batch_column"]) == (3, 7, None)
    kept = table["sample"][table["molecular"] != "BCR/ABL"]
    assert given["cohort"].profiles.samples == tuple(given["cohort"].table["sample"]) == tuple(kept)

    app = AppTest.from_function(train_page, default_timeout=60).run()  # a reload forgets the files
    click(app, "Start again")
    assert "give matrix.tsv.gz again" in texts(app.info) and "give labels.csv again" in texts(app.info)
    give_files(app, table[1:])
    assert len(started) == 1
    assert "matrix.tsv.gz matches" in texts(app.info) and "labels.csv **differs**" in texts(app.info)
    give_labels(app, table)
    assert len(started) == 2 and started[1].keywords["recipe"] == given["recipe"]
    assert len(runner.jobs_of(library.home(), MODELS)) == 1


def test_a_wrong_probe_map_stops_the_form_but_not_the_example(leukaemia, started, monkeypatch):
    monkeypatch.setattr(train, "_named_ontology", lambda name: load_ontology("hallmarks"))  # quicker to load
    app = give_files(AppTest.from_function(train_page, default_timeout=60).run(), leukaemia.table)
    give(
        app, "Probe map", "other.csv", leukaemia.profiles.genes[["feature", "symbol"]][:270].to_csv().encode()
    )
    assert "of the 12,625 probe sets" in texts(app.error) and "--" not in texts(app.error)
    assert next(box for box in app.expander if box.label == "Unit and probe map").proto.expanded
    assert "Start training" not in [button.label for button in app.button]

    click(app, "Train the example")
    assert started[0].keywords["cohort"].profiles.genes.equals(leukaemia.profiles.genes)
    assert "matrix.tsv.gz" in texts(app.markdown) and "other.csv" in texts(app.markdown)
    click(app, "Start again")
    assert len(started) == 2 and len(runner.jobs_of(library.home(), MODELS)) == 1


def test_an_uploaded_ontology_is_checked_against_the_cohort(leukaemia, started):
    app = AppTest.from_function(train_page, default_timeout=60).run()
    app.radio(key="train.source").set_value("Leukaemia example").run()
    app.selectbox(key="train.ontology").set_value("files").run()
    symbols = leukaemia.profiles.genes["symbol"].dropna().unique()

    def give_sets(count):
        sets = "".join(f"{term}\t\t" + "\t".join(symbols[i::2][:count]) + "\n" for i, term in enumerate("ab"))
        give(app, "Annotations", "s.gmt", sets.encode())

    give(app, "Hierarchy", "e.csv", b"child,parent\na,r\nb,r")
    give_sets(3)
    assert "has 10 or more of the cohort" in texts(app.error)
    give_sets(30)
    app.button(key="train-start").click().run()
    assert set(started[0].keywords["ontology"].terms.index) == {"a", "b", "r"}


def test_an_address_names_a_shared_model_but_opens_no_one_elses(home, leukaemia_folder, demo_model):
    def opened(**parameters):
        app = AppTest.from_function(switcher_page, default_timeout=60)
        app.query_params.update(parameters)
        return app.run()

    Settings(models=(DEMO_MODEL, leukaemia_folder)).export()
    assert opened(model="leukaemia").text[0].value == "Leukaemia lineage"
    assert "leukaemia" in opened().selectbox[0].select("Leukaemia lineage").run().query_params["model"]

    upload = Upload("m.zip", pack(leukaemia_folder))
    mine, theirs = (store.add(MODELS, folder, upload) for folder in (home, home.with_name("bob")))
    assert opened(own_model=store.key_of(mine)).selectbox[0].value == "Leukaemia lineage (yours)"
    for parameters in ({"own_model": store.key_of(theirs)}, {"model": str(theirs)}):
        app = opened(**parameters)
        assert app.text[0].value == demo_model.card.name and "gone or private" in texts(app.warning)
    Settings(demo=True).export()
    assert not opened().selectbox


def test_the_example_trains_across_a_reload_and_stays_private(serve, visit, tmp_path):
    server = serve(env=os.environ | {"GRAPHGONET_DATA": str(tmp_path / "data")})
    ann = visit(f"{server.url}/train")
    ann.get_by_role("button", name="Train the example").click()
    expect(ann.get_by_text("is in progress")).to_be_visible()
    ann.reload()
    expect(ann.get_by_text("is ready")).to_be_visible(timeout=180_000)
    expect(ann.get_by_text("The model is better than chance")).to_be_visible()
    expect(ann.get_by_text("Validation loss")).to_be_visible()
    with ann.expect_download() as download:
        ann.get_by_role("button", name="Download the zip").click()
    download.value.save_as(tmp_path / "model.zip")
    ann.get_by_role("button", name="Open the model").click()
    ann.wait_for_url("**/model?own_model=*")

    bob = visit(ann.url.replace("/model?", "/train?"))
    expect(bob.get_by_text("gone or private")).to_be_visible()
    bob.locator("input[type=file][accept*=zip]").set_input_files(tmp_path / "model.zip")
    bob.get_by_role("button", name="Delete").click()
    assert len(list(tmp_path.glob("data/*/models/*"))) == 2
    bob.get_by_role("button", name="Delete for good").click()
    expect(bob.get_by_text("Leukaemia lineage")).to_have_count(0)
    assert len(list(tmp_path.glob("data/*/models/*"))) == 1
    assert "exception" not in server.log
