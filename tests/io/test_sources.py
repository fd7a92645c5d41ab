import gzip
import hashlib
import io
import tracemalloc
import zipfile

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from graphgonet_core.errors import InputError
from graphgonet_core.profiles import Upload, open_source, read_labels, read_profiles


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


def packed(head, chunk, times):
    return Upload("small.gz", gzip.compress(head) + gzip.compress(chunk) * times)


@pytest.mark.parametrize(
    ("read", "head", "chunk", "message"),
    [
        (read_labels, b"sample,label\n", b"a,b\n", "rows"),
        (read_labels, b"sample,label\n", b"a," * 500 + b"\n", "cells"),
        (read_labels, b"sample,label\n", b"a", "a line past"),
        (read_profiles, b"gene,a\n", b"TP53,1\n", "rows"),
        (read_profiles, b"gene,a\n", b"A" * 5000 + b",1\n", "ids and other text"),
        (read_profiles, b"PAR1", b"\0", "without gzip"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_small_gzip_is_refused_before_it_is_unpacked(read, head, chunk, message, monkeypatch):
    monkeypatch.setattr("graphgonet_core.io.sources.MAX_ROWS", 5000)
    monkeypatch.setattr("graphgonet_core.io.tables.MAX_TABLE_CELLS", 20_000)
    for limit in "io.sources.MAX_GZIPPED_BINARY_BYTES", "profiles.sheets.MAX_TEXT_BYTES":
        monkeypatch.setattr(f"graphgonet_core.{limit}", 2**20)
    upload = packed(head, chunk * (2**20 // len(chunk)), 200)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=message) as refusal:
            read(upload)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert refusal.value.kind == "limit" and peak < 100 * 2**20


def test_one_long_text_in_many_rows_is_refused():
    ids = pa.DictionaryArray.from_arrays(np.zeros(10_000, np.int32), ["A" * 30_000])
    parquet, stream = pa.BufferOutputStream(), io.BytesIO()
    pq.write_table(pa.table({"gene": ids, "a": np.ones(len(ids))}), parquet, store_schema=False)
    with zipfile.ZipFile(stream, "w") as book:
        book.writestr("[Content_Types].xml", "")
        book.writestr("xl/sharedStrings.xml", f"<si><t>{'A' * 30_000}</t></si>")
        book.writestr("xl/worksheets/sheet1.xml", '<c r="A1" t="s"><v>0</v></c>' * 10_000)
    for data in parquet.getvalue().to_pybytes(), stream.getvalue():
        with pytest.raises(InputError, match=r"past the limit.* text"):
            read_profiles(Upload("small", data))


def test_too_many_samples_are_refused(panel, monkeypatch):
    monkeypatch.setattr("graphgonet_core.profiles.formats.MAX_SAMPLES", 2)
    for frame in panel, panel.T:
        with pytest.raises(InputError, match="limit of 2 samples"):
            read_profiles(Upload("many", frame.to_csv().encode()))


def test_missing_files_and_folders_are_explained(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read_profiles(tmp_path / "absent.tsv")
    with pytest.raises(InputError, match="no expression files in"):
        read_profiles(tmp_path)


def test_the_receipt_holds_the_digest_of_the_bytes(panel):
    data = gzip.compress(panel.to_csv().encode())
    assert read_profiles(Upload("a.gz", data)).receipt.sha256 == hashlib.sha256(data).hexdigest()
