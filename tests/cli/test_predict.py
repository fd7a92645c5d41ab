import json
import subprocess
import sys

import pandas as pd
import pytest

from graphgonet_core import InputError
from graphgonet_core.cli import batch, console
from tests.cli.running import run

pytestmark = pytest.mark.usefixtures("demo_loaded_once")


@pytest.fixture(scope="module")
def folder(mixed_bag, tmp_path_factory):
    """One file a sample under one heading, and a letter."""
    folder = tmp_path_factory.mktemp("samples")
    for sample, values in mixed_bag.items():
        values.rename("tumour").to_csv(folder / f"{sample}.tsv", sep="\t")
    (folder / "letter.txt").write_text("Dear colleague,\nplease find the results attached.\n")
    return folder


def test_a_record_for_each_sample_and_refused_file(folder, tmp_path):
    result = run("predict", folder, tmp_path / "absent.tsv", "--json")
    records = json.loads(result.stdout)
    by_sample = {record["sample"]: record for record in records if "sample" in record}
    refused = [record for record in records if "sample" not in record]
    assert result.exit_code == 2 and [set(record) for record in refused] == [{"file", "status", "reason"}] * 2
    rectum, noise = by_sample["R1"], by_sample["noise"]
    assert (rectum["label"], rectum["evidence_for"], rectum["file"]) == (
        "COADREAD",
        "COADREAD",
        str(folder / "R1.tsv"),
    )
    assert rectum["score"] == pytest.approx(
        rectum["bias"] + rectum["other_terms"] + sum(term["relevance"] for term in rectum["terms"])
    )
    assert rectum.keys() == noise.keys() >= {"tissue", "background", "family", "resembles", "cause"}
    assert (noise["status"], noise["terms"], noise["score"]) == ("out_of_scope", [], None)


def test_evidence_for_a_named_class_is_given_out_of_scope_too(folder):
    (record,) = json.loads(run("predict", folder / "noise.tsv", "--json", "--why", "luad").stdout)
    assert (record["label"], record["evidence_for"]) == (None, "LUAD") and record["terms"]


@pytest.mark.parametrize("name", ["calls.tsv", "calls.CSV", "calls.parquet"])
def test_the_table_has_the_librarys_calls_and_the_refused_files(
    folder, tmp_path, demo_model, mixed_bag, name
):
    result = run("predict", folder, "--out", tmp_path / name)
    assert (result.exit_code, result.stdout) == (2, "") and "letter.txt: refused" in result.stderr
    read = {".tsv": pd.read_table, ".CSV": pd.read_csv, ".parquet": pd.read_parquet}[(tmp_path / name).suffix]
    table, expected = read(tmp_path / name), demo_model.predict(mixed_bag)
    assert list(table) == ["sample", "file", *expected, *(f"p_{label}" for label in demo_model.classes)]
    assert table.query("status == 'refused'")["file"].tolist() == [str(folder / "letter.txt")]
    calls = table.dropna(subset="sample").set_index("sample").loc[expected.index]
    assert calls["status"].tolist() == expected["status"].tolist()
    assert calls["probability"].tolist() == pytest.approx(expected["probability"].tolist(), nan_ok=True)
    assert calls["p_COADREAD"].isna().tolist() == [False, False, True]


def test_no_file_is_lost_to_out(folder, tmp_path):
    (tmp_path / "calls.tsv").write_text("earlier")
    for message, options in {
        "already exists": [tmp_path / "calls.tsv"],
        "one of the inputs": [folder / "R1.tsv", "--overwrite"],
        "must end in": [tmp_path / "calls.txt"],
    }.items():
        with pytest.raises(InputError, match=message):
            run("predict", folder / "R1.tsv", "--out", *options)
    with pytest.raises(InputError, match="one of the inputs"):
        run("predict", folder, "--out", folder / "R1.tsv", "--overwrite")
    assert (tmp_path / "calls.tsv").read_text() == "earlier"


def test_an_earlier_table_among_the_inputs_is_replaced_and_not_read(folder, tmp_path):
    (tmp_path / "R1.tsv").write_bytes((folder / "R1.tsv").read_bytes())
    for _ in range(2):
        assert run("predict", tmp_path, "--out", tmp_path / "calls.tsv", "--overwrite").exit_code == 0
    assert len(pd.read_table(tmp_path / "calls.tsv")) == 1


def test_the_sheet_goes_before_the_options(folder, tmp_path):
    sheet = tmp_path / "sheet.csv"
    sheet.write_text("Sample;Biopsy site;Sex\nb1;Breast;\nR1;;M\nP9;lung;F\n")
    result = run("predict", folder, "--samples", sheet, "--site", "liver", "--sex", "F", "--json")
    given = {r["sample"]: (r["site"], r["sex"]) for r in json.loads(result.stdout) if "sample" in r}
    assert given == {"B1": ("breast", "female"), "R1": ("liver", "male"), "noise": ("liver", "female")}
    assert "P9" in result.stderr and "no row for" in result.stderr
    sheet.write_text("sample,sex\nP9,F\n")
    with pytest.raises(InputError, match="Name them alike"):
        run("predict", folder / "R1.tsv", "--samples", sheet)


@pytest.mark.parametrize(("option", "message"), [("--sex", "female or male"), ("--site", "nowhere")])
def test_a_wrong_option_is_one_error_and_not_a_refusal_of_each_file(folder, option, message):
    with pytest.raises(InputError, match=message):
        run("predict", folder, option, "nowhere")


def test_progress_is_logged_unless_quiet(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(console, "SECONDS_BETWEEN_LINES", 0)
    arguments = ["predict", folder / "R1.tsv", folder / "B1.tsv", "--out", tmp_path / "a.tsv", "--overwrite"]
    assert run(*arguments, "--quiet").stderr == run("-q", *arguments).stderr == ""
    assert "Predicting: 1 of 2\nPredicting: 2 of 2\nWrote" in run(*arguments).stderr


def test_a_sample_name_cannot_drive_the_terminal(rectum_counts, tmp_path):
    rectum_counts["R1"].rename("a\x1b[2Jb").to_csv(tmp_path / "one.tsv", sep="\t")
    text = run("predict", tmp_path / "one.tsv").stdout
    assert "\x1b" not in text and "Colorectal adenocarcinoma" in text and "research use" in text


def test_workers_give_the_same_records_in_the_same_order(folder, mixed_bag, tmp_path):
    """In a process of its own, since it forks. The matrix comes first, so its samples are shared out too."""
    mixed_bag.add_prefix("m").to_parquet(tmp_path / "matrix.parquet")
    arguments = ["predict", tmp_path / "matrix.parquet", folder, "--json"]
    code = (
        f"import {batch.__name__} as batch, graphgonet_core.cli.parallel as parallel, graphgonet_core.cli.main as cli;"
        "batch.FILES_A_TASK = batch.SAMPLES_A_TASK = 1; parallel.cpu_count = lambda: 2; cli.main()"
    )
    forked = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
    records, expected = json.loads(forked.stdout), json.loads(run(*arguments).stdout)
    assert [record.get("sample") for record in records] == ["mR1", "mB1", "mnoise", "B1", "R1", None, "noise"]
    assert [record.get("score") or 0 for record in records] == pytest.approx(
        [r.get("score") or 0 for r in expected], rel=1e-4
    )
    assert forked.returncode == 2
