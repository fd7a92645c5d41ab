import shutil
from dataclasses import replace

import pytest
from streamlit.testing.v1 import AppTest

from graphgonet_core.experiments.results import SHIPPED, Results
from graphgonet_core.figures.experiments import ratio_figure, size_figure
from graphgonet_core.io.archives import pack

STUDIES = ["ratio", "size", "recipes"]


@pytest.fixture
def app():
    return AppTest.from_string(
        "from graphgonet_dashboard.views.validation import page; page()", default_timeout=60
    ).run()


def show(app, study):
    app.button_group[0].set_value(study).run()
    assert not app.exception
    return app


def upload(app, *files):
    app.file_uploader[0].set_value([(name, data, "application/octet-stream") for name, data in files]).run()
    assert not app.exception


def test_the_figures_draw_the_tables_mean_and_spread():
    results = Results.load(SHIPPED[0])
    for figure, table in [(ratio_figure, results.by_ratio), (size_figure, results.by_size)]:
        traces, numbers = figure(results, "balanced_accuracy").data, table("balanced_accuracy")
        assert [value for trace in traces for value in trace.y] == list(numbers["mean"])
        assert [value for trace in traces for value in trace.error_y.array] == list(numbers["sd"])


@pytest.mark.parametrize("folder", SHIPPED, ids=lambda folder: folder.name)
def test_every_shipped_study_is_drawn(app, folder):
    results = Results.load(folder)
    app.selectbox[0].select(folder.name).run()
    assert f"{results.by_ratio()['mean'][0]:.1%} ± " in app.get("html")[-1].proto.body
    assert [len(show(app, study).get("plotly_chart")) for study in STUDIES] == [1, 1, 3]


@pytest.mark.parametrize("zipped", [True, False])
def test_a_visitors_unfinished_results_open_and_stay_text(app, tmp_path, zipped):
    shipped = Results.load(SHIPPED[1])
    about = shipped.about.model_copy(update={"name": "Mine", "description": "![x](a.png)"})
    replace(
        shipped, about=about, runs=shipped.runs.query("method == 'svm' and seed == 0"), ensembles={}
    ).save(tmp_path)
    upload(
        app,
        *(
            [("mine.ZIP", pack(tmp_path))]
            if zipped
            else [(p.name, p.read_bytes()) for p in tmp_path.iterdir()]
        ),
    )
    assert app.selectbox[0].value == "own" and r"\!\[x\]" in app.markdown[0].value
    assert [len(show(app, study).info) for study in STUDIES] == [1, 0, 1]


def test_a_damaged_folder_is_explained(app, tmp_path):
    folder = shutil.copytree(SHIPPED[1], tmp_path / "mine")
    (folder / "runs.parquet").unlink()
    upload(app, *[(path.name, path.read_bytes()) for path in folder.iterdir()])
    assert app.error[0].value.replace("\\", "").startswith("The folder is damaged: runs.parquet is missing")
