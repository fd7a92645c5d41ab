import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from graphgonet_core import RECIPES, InputError
from graphgonet_core.cli.main import app
from graphgonet_core.experiments import runner
from graphgonet_core.experiments.results import SHIPPED, Results
from graphgonet_core.experiments.store import ResultStore
from graphgonet_core.training.cluster import cluster

SMALL = {"methods": ["paper", "default", "svm"], "seeds": 2, "members": 2}


@pytest.fixture(scope="module")
def whole(cohort, ontology, tmp_path_factory):
    folder = tmp_path_factory.mktemp("results") / "whole"
    runner.run_experiment(cohort, folder, ontology, **SMALL)
    return folder


@pytest.fixture
def copy(whole, tmp_path):
    return shutil.copytree(whole, tmp_path / "copy")


@pytest.fixture
def measured(monkeypatch):
    """The runs that are started from here on."""
    runs, score_run = [], runner.score_run
    monkeypatch.setattr(runner, "score_run", lambda run, *rest: runs.append(run) or score_run(run, *rest))
    return runs


def files_of(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def stop_at(stage, done):
    def progress(state):
        if (state.stage, state.done) == (stage, done):
            raise KeyboardInterrupt

    return progress


def test_the_tables_give_mean_and_spread_over_seeds(whole):
    results = Results.load(whole)
    ratios, sizes = results.by_ratio().set_index(["selection", "ratio"]), results.by_size()
    own = results.runs.query("ratio == 0.1 and selection == 'random'")["accuracy"].to_numpy()
    assert list(ratios.loc[("random", 0.1), ["mean", "sd", "seeds"]]) == pytest.approx(
        [own.mean(), own.std(ddof=1), 2]
    )
    assert len(ratios) == 12 and ratios.loc["top", 1.0].equals(ratios.loc["random", 1.0])
    assert list(sizes["method"]) == ["default", "default", "paper", "paper", "svm", "svm"]
    assert list(sizes["samples"]) == [50, 70] * 3
    assert sizes["mean"][3] == ratios.loc[("top", 0.01), "mean"]


def test_the_third_study_finds_the_planted_terms_and_keeps_no_ids(whole):
    results = Results.load(whole)
    ensemble = results.ensembles["default"]
    assert ensemble.class_terms("b").table.index[0] in {"T:1", "P:0"}
    assert len(ensemble.dendrogram("", {})) == 22 and set(ensemble.dendrogram("a", {}).patients["label"]) == {
        "a"
    }
    assert 0 < ensemble.metrics.overlap <= 1 and results.by_recipe().loc["Members"].tolist() == ["2", "2"]
    texts = [pd.read_parquet(path).to_csv() for path in whole.glob("*.parquet")]
    assert "secret" not in "".join([*texts, (whole / "manifest.json").read_text()])
    assert [path.name for path in whole.parent.iterdir()] == ["whole"]


@pytest.mark.parametrize("killed", [False, True])
def test_an_interrupted_experiment_goes_on_to_the_same_results(
    cohort, ontology, whole, tmp_path, measured, monkeypatch, killed
):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # so that nothing is under way when it stops
    out, noted, note = tmp_path / "whole", [], ResultStore.add_pending
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(
            ResultStore, "add_pending", lambda self, run, row: noted.append(run) or note(self, run, row)
        )
        if killed:
            patch.setattr(ResultStore, "save_runs", lambda *_: None)
        runner.run_experiment(cohort, out, ontology, **SMALL, progress=stop_at("Single runs", 5))
    assert len(noted) == 5 and out.exists() != killed
    with pytest.raises(KeyboardInterrupt):
        runner.run_experiment(cohort, out, ontology, **SMALL, progress=stop_at("Training", 1))
    assert len(list(tmp_path.glob(".*/*/*.safetensors"))) == 1
    runner.run_experiment(cohort, out, ontology, **SMALL)
    assert [measured.count(run) for run in noted] == [1] * 5
    assert files_of(out) == files_of(whole) and list(tmp_path.iterdir()) == [out]


def test_a_killed_experiments_runs_are_not_taken_for_other_data(
    cohort, ontology, tmp_path, measured, monkeypatch
):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    options = {"studies": ["size"], "methods": ["svm"], "seeds": 1}
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(ResultStore, "save_runs", lambda *_: None)
        runner.run_experiment(
            cohort, tmp_path / "out", ontology, **options, progress=stop_at("Single runs", 2)
        )
    runner.run_experiment(cohort.take(slice(1, None)), tmp_path / "out", ontology, **options)
    assert len(measured) == 4


def test_more_seeds_are_added_and_fewer_lose_nothing(cohort, ontology, copy, measured, monkeypatch):
    monkeypatch.setattr(runner, "train", None)
    before = files_of(copy)
    runner.run_experiment(cohort, copy, ontology, **SMALL | {"seeds": 1})
    assert not measured and files_of(copy) == before
    results = runner.run_experiment(cohort, copy, ontology, studies=["size"], methods=["svm"], seeds=3)
    assert {(run.method, run.seed) for run in measured} == {("svm", 2)}
    assert list(results.by_size()["seeds"]) == [2, 2, 2, 2, 3, 3] and len(results.ensembles) == 2


@pytest.mark.parametrize(
    "changed", ["seed", "test fold", "number of members", "expression", "table", "ontology", "default recipe"]
)
def test_other_data_or_settings_are_refused(cohort, ontology, copy, monkeypatch, changed):
    options = SMALL | {
        "seed": {"seed": 1},
        "test fold": {"test_fold": 1},
        "number of members": {"members": 3},
    }.get(changed, {})
    if changed == "expression":
        values = cohort.profiles.values.copy()
        values[-1, -1] += 1
        cohort = replace(cohort, profiles=replace(cohort.profiles, values=values))
    if changed == "table":
        cohort = replace(cohort, table=cohort.table.assign(label=np.roll(cohort.table["label"], 1)))
    if changed == "ontology":
        ontology = replace(ontology, annotations=ontology.annotations[1:])
    if changed == "default recipe":
        monkeypatch.setitem(RECIPES, "default", replace(RECIPES["default"], epochs=3))
    before = files_of(copy)
    with pytest.raises(InputError, match=f"a different {changed}"):
        runner.run_experiment(cohort, copy, ontology, **options)
    assert files_of(copy) == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "already holds something else"),
        ({"test_fold": 5}, "0 to 4"),
        ({"seeds": 0}, "1 to 100 seeds"),
        ({"studies": ["sizes"]}, "no study 'sizes'"),
        ({"studies": ["ratio"], "methods": ["svm"]}, "none of these methods"),
    ],
)
def test_mistakes_are_explained(cohort, ontology, tmp_path, options, message):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match=message):
        runner.run_experiment(cohort, tmp_path, ontology, **options)
    assert files_of(tmp_path) == {"notes.txt": b"mine"}


def test_dask_workers_give_the_same_runs(cohort, ontology, whole, tmp_path):
    distributed = pytest.importorskip("distributed")
    local = {"processes": False, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=1, **local) as workers, cluster(workers.scheduler_address):
        results = runner.run_experiment(cohort, tmp_path, ontology, **SMALL, studies=["size"])
        assert workers.workers[0].state.executed_count >= len(results.runs)
    assert results.by_size().equals(Results.load(whole).by_size())


def test_the_command_prints_and_saves(files, tmp_path, monkeypatch):
    monkeypatch.chdir(files)
    options = "--unit counts --ontology terms.obo --annotations sets.gmt --seeds 1 --models 1 --method Paper"
    arguments = [
        "experiment",
        "counts.csv",
        "labels.csv",
        "--out",
        str(tmp_path),
        *options.split(),
        "--name",
        "Mine",
    ]
    printed = CliRunner().invoke(app, arguments, catch_exceptions=False).stdout
    results = Results.load(tmp_path)
    assert results.about.name == "Mine" and f"{results.by_ratio()['mean'][0]:.1%}" in printed
    assert "Members: 1" in printed


@pytest.mark.parametrize("folder", SHIPPED, ids=lambda folder: folder.name)
def test_the_shipped_results_are_whole(folder):
    results = Results.load(folder)
    assert len(results.by_ratio()) == 12 and results.by_size()["method"].nunique() == 7
    assert list(results.ensembles) == ["paper", "default"]
