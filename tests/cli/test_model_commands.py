import json
import os
import subprocess
import sys
from importlib.metadata import version

import pandas as pd
import pytest

from graphgonet_core import InputError, load_model
from graphgonet_core.cli.main import app
from graphgonet_core.locations import EXAMPLES
from tests.cli.running import run

RECTUM = EXAMPLES / "tcga_rectum_examples.tsv.gz"
LEUKAEMIA = [EXAMPLES / "leukaemia.tsv.gz", EXAMPLES / "leukaemia.labels.tsv", "--label-column", "molecular"]


def test_train_inspect_and_evaluate(tmp_path):
    options = [
        "--keep",
        "molecular=BCR/ABL",
        "--keep",
        "molecular=NEG",
        "--out",
        tmp_path / "m",
        "--ontology",
        "cell-types",
        "--models",
        2,
    ]
    assert (
        "Accuracy on"
        in run("train", *LEUKAEMIA, *options, "--ratio", 0.001, "--key", tmp_path / "key.csv").stdout
    )
    assert {path.name for path in tmp_path.iterdir()} == {"m", "key.csv"}
    key, labels = pd.read_csv(tmp_path / "key.csv", dtype=str), pd.read_table(LEUKAEMIA[1], dtype=str)
    assert (
        key.merge(labels)["molecular"].tolist()
        == load_model(tmp_path / "m").reference.patients["label"].tolist()
    )
    about = json.loads(run("inspect", "--model", tmp_path / "m", "--json").stdout)
    assert (about["members"], about["classes"], about["terms_kept"]) == (
        2,
        ["BCR/ABL", "NEG"],
        -(-about["terms"] // 1000),
    )
    relevances = [term["relevance"] for term in about["top_terms"]["NEG"]]
    assert 1 < len(relevances) <= 10 and relevances == sorted(relevances, reverse=True)
    result = run("evaluate", *LEUKAEMIA, "--model", tmp_path / "m", "--json")
    assert json.loads(result.stdout)["accuracy"] > 0.8 and "trained on this cohort" in result.stderr
    assert "Faithfulness" in run("evaluate", *LEUKAEMIA, "--model", tmp_path / "m").stdout
    with pytest.raises(InputError, match="already exists"):
        run("train", *LEUKAEMIA, *options)


def test_inspect_describes_the_demo_model():
    assert " members, " in (text := run("inspect").stdout) and "Lung adenocarcinoma: " in text


def test_inspect_prints_the_methods(leukaemia_folder, leukaemia_model):
    assert run("inspect", "--model", leukaemia_folder, "--methods").stdout == f"{leukaemia_model.methods()}\n"


def test_the_version():
    assert run("--version").stdout == f"graphgonet {version('graphgonet')}\n"


def test_every_commands_help_survives_cp1252():
    code = """
from graphgonet_core.cli.main import *
for name in [[], *([command.name] for command in app.registered_commands)]:
    sys.argv[1:] = [*name, "--help"]
    try:
        main()
    except SystemExit as end:
        assert not end.code
show("患者")
"""
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    text = subprocess.check_output([sys.executable, "-c", code], env=environment).decode("cp1252")
    assert text.count("Usage:") == len(app.registered_commands) + 1 and text.endswith("\\u60a3\\u8005\n")


@pytest.mark.parametrize(
    ("arguments", "absent"),
    [
        (["--help"], {"numpy", "pandas"}),
        (["predict", str(RECTUM)], {"torch", "matplotlib", "sklearn", "plotly", "streamlit", "pyvis"}),
    ],
)
def test_commands_import_only_what_they_need(arguments, absent):
    code = f"from graphgonet_core.cli.main import *; app({arguments}, standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "typer" in loaded and not absent & set(loaded)
