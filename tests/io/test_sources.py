import gzip
import hashlib
import io

import openpyxl
import pytest

from graphgonet_core.errors import InputError
from graphgonet_core.profiles import Upload, open_source, read_profiles


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_size_limit_counts_unpacked_bytes(pack):
    upload = Upload("big", pack(bytes(3 * 2**20)))
    with pytest.raises(InputError, match="limit of 2 MB"), open_source(upload, 2 * 2**20) as stream:
        stream.read()


@pytest.mark.parametrize(
    ("limit", "what"), [("ROWS", "rows"), ("COLUMNS", "columns"), ("UPLOAD_VALUES", "values")]
)
@pytest.mark.parametrize("parquet", [False, True])
def test_tables_past_a_limit_are_refused(limit, what, parquet, panel, monkeypatch):
    monkeypatch.setattr(f"graphgonet_core.io.sources.MAX_{limit}", 3)
    with pytest.raises(InputError, match=f"limit of 3 {what}"):
        read_profiles(Upload("big", panel.to_parquet() if parquet else panel.to_csv().encode()))


def test_a_workbook_with_a_stray_far_cell_is_refused():
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["XFD5000"] = "gene", 1
    book.save(stream)
    with pytest.raises(InputError, match="limit for a workbook"):
        read_profiles(Upload("far.xlsx", stream.getvalue()))


def test_missing_files_and_folders_are_explained(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read_profiles(tmp_path / "absent.tsv")
    with pytest.raises(InputError, match="no expression files in"):
        read_profiles(tmp_path)


def test_the_receipt_holds_the_digest_of_the_bytes(panel):
    data = gzip.compress(panel.to_csv().encode())
    assert read_profiles(Upload("a.gz", data)).receipt.sha256 == hashlib.sha256(data).hexdigest()
