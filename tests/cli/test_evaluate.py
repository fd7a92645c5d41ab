import json

import pandas as pd
import pytest
from typer.testing import CliRunner

from graphgonet_core import InputError
from graphgonet_core.cli.main import app


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def evaluate(leukaemia, leukaemia_folder, tmp_path_factory):
    """Six B and six T leukaemias, under other names than the model's."""
    folder, some = tmp_path_factory.mktemp("cohort"), leukaemia.take([*range(6), *range(122, 128)])
    matrix = pd.DataFrame(some.profiles.values.T, some.profiles.features, list(some.profiles.samples))
    matrix.rename_axis("probe").reset_index().to_parquet(folder / "matrix.parquet")
    labels = ["Pre-B"] * 5 + ["ALL"] + ["t"] * 4 + ["ALL", "=myeloid"]
    some.table[["sample"]].assign(label=labels).to_csv(folder / "labels.csv", index=False)
    files = folder / "matrix.parquet", folder / "labels.csv"
    return lambda *options: run("evaluate", *files, "--model", leukaemia_folder, *options)


def test_mapped_labels_count_and_every_sample_has_a_row(evaluate, tmp_path):
    out = tmp_path / "calls.tsv"
    result = evaluate("--map", "pre-b = b", "--map", "ALL=B", "--map", "all=T", "--out", out, "--json")
    summary, rows = json.loads(result.stdout), pd.read_table(out, dtype=str, keep_default_na=False)
    assert (summary["samples"], summary["accuracy"], list(summary["unseen"])) == (11, 1, ["=myeloid"])
    assert summary["interval"] == pytest.approx([0.025 ** (1 / 11), 1])
    assert summary["commonest_class"] == pytest.approx(6 / 11) and "--map LABEL=CLASS" in result.stderr
    assert rows["true_class"].tolist() == [*"BBBBBBTTTTT", ""] and rows["true_label"].iloc[-1] == "'=myeloid"
    assert rows["right"].tolist() == ["True"] * 11 + [""] and {"sample", "status", "reason"} < set(rows)
    with pytest.raises(InputError, match="already exists"):
        evaluate("--out", out)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--map", "Pre-B"], "takes LABEL=CLASS"),
        (["--map", "Pre-B=myeloid"], "no class 'myeloid'. It has B, T"),
        (["--map", "B=T"], "No sample has the label 'b'"),
        (["--out", "calls.pdf"], "must end in"),
    ],
)
def test_a_wrong_option_names_its_mend(evaluate, options, message):
    with pytest.raises(InputError, match=message):
        evaluate(*options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--models", 0], "1 to 1000 members"),
        (["--seed", 2**32], "seed must be"),
        (["--min-genes", 0], "at least one gene"),
        (["--device", "gpu"], "Unknown device"),
        (["--selection", "none", "--terms", 5], "keeps every term"),
    ],
)
def test_train_checks_its_options_before_it_reads_a_file(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        run("train", "absent.tsv", "absent.csv", "--out", tmp_path / "model", *options)
    assert not any(tmp_path.iterdir())
