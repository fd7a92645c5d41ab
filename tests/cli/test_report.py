import io
import zipfile

import pandas as pd
import pytest

from graphgonet_core import InputError
from graphgonet_core.cli import reporting
from tests.cli.running import run

pytestmark = pytest.mark.usefixtures("demo_loaded_once")


@pytest.fixture(scope="module")
def folder(rectum_counts, tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    rectum_counts.to_parquet(folder / "both.parquet")
    (folder / "letter.txt").write_text("Dear colleague,\nplease find the results attached.\n")
    return folder


def test_one_samples_report_with_its_case(folder, tmp_path):
    options = ["--sample", "r2", "--case", "H-17", "--signatory", "Dr Osei", "--differential", "luad"]
    result = run("report", folder / "both.parquet", "--out", tmp_path / "a.HTML", *options)
    page = (tmp_path / "a.HTML").read_text(encoding="utf-8")
    assert result.stdout.startswith("R2: ") and "Colorectal" in result.stdout
    assert (
        all(text in page for text in ("R2", "H-17", "Dr Osei", "Lung adenocarcinoma")) and ">R1" not in page
    )


def test_a_zip_has_each_samples_own_case_and_lists_refused_files(folder, tmp_path):
    (tmp_path / "sheet.csv").write_text("sample,case\nR2,H-2\nR1,H-1\n")
    result = run("report", folder, "--samples", tmp_path / "sheet.csv", "--out", tmp_path / "all.zip")
    assert result.exit_code == 2 and "letter.txt: refused" in result.stderr
    with zipfile.ZipFile(tmp_path / "all.zip") as archive:
        assert archive.namelist() == ["1_R1.pdf", "1_R1.html", "2_R2.pdf", "2_R2.html", "calls.csv"]
        assert b"H-2" in archive.read("2_R2.html") and b"H-1" not in archive.read("2_R2.html")
        calls = pd.read_csv(io.BytesIO(archive.read("calls.csv")))
    assert len(calls) == 3 and calls["File"].iloc[-1].endswith("letter.txt")


@pytest.mark.parametrize(
    ("message", "file", "name", "options"),
    [
        ("several samples", "both.parquet", "a.pdf", []),
        ("no sample 'x'", "both.parquet", "a.pdf", ["--sample", "x"]),
        ("one sample's number", "both.parquet", "a.zip", ["--case", "H-1"]),
        ("must end in", "both.parquet", "a.docx", []),
        ("letter.txt", "letter.txt", "a.zip", []),
    ],
)
def test_a_mistake_writes_nothing(folder, tmp_path, message, file, name, options):
    with pytest.raises(InputError, match=message):
        run("report", folder / file, "--out", tmp_path / name, *options)
    assert not list(tmp_path.iterdir())


def test_a_failed_overwrite_keeps_the_old_report(folder, tmp_path, monkeypatch):
    def render(explanation, case):
        if explanation.sample == "R2":
            raise MemoryError
        return reporting.reports.RenderedReports("R1", {}, b"pdf", b"html")

    monkeypatch.setitem(reporting._RENDERERS, ".zip", render)
    (tmp_path / "all.zip").write_text("earlier")
    with pytest.raises(MemoryError):
        run("report", folder / "both.parquet", "--out", tmp_path / "all.zip", "--overwrite")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
