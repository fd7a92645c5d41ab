import json

import pytest
from typer.testing import CliRunner

from graphgonet_core.cli.main import app
from graphgonet_core.errors import InputError
from graphgonet_core.snsvm import Result


@pytest.fixture
def run(world, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GRAPHGONET_CACHE", str(tmp_path))
    counts, table = world.tables(["ill", "other", "well"] * 6)
    counts.to_csv("counts.csv")
    table.to_csv("labels.csv", index=False)
    (tmp_path / "edges.csv").write_text(world.edges)
    start = "snsvm counts.csv labels.csv --out svm --unit counts --sparsity 3 --smoothness 10 --repeats 1 "
    return lambda options: CliRunner().invoke(app, start + options, catch_exceptions=False).stdout


def test_it_prints_and_saves_the_same_result_and_keeps_an_earlier_one(run):
    printed = json.loads(run("--network edges.csv --keep label=ill --keep Label=WELL --json"))
    assert printed == json.loads(json.dumps(Result.load("svm").summary()))
    assert (printed["class_sizes"], printed["sparsity"], printed["smoothness"]) == (
        {"ill": 6, "well": 6},
        3,
        10,
    )
    with pytest.raises(InputError, match="--overwrite"):
        run("--network edges.csv")
    text = run("--network edges.csv --overwrite")
    assert text.startswith("The SVM is better than chance.") and "6 ill, 6 other, 6 well; 290 genes" in text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "fetch string"),
        ("--network edges.csv --keep label=MDS", "No sample has"),
        ("--network missing.csv --folds 1", "3 to 20 folds"),
        ("--network edges.csv --min-weight -1", "zero or more"),
    ],
)
def test_mistakes_are_explained(run, options, message):
    with pytest.raises(InputError, match=message):
        run(options)
