import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from graphgonet_core.io.export import csv_bytes, xlsx_bytes

FORMULAS = ["=1+1", "+1+1", "-1+1", "@SUM(1)", " =1+1", "\t=1+1", "a;=1+1", "a\n=1+1"]


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("text", FORMULAS)
def test_no_csv_cell_starts_a_formula_whatever_the_separator(text, separator):
    table = pd.DataFrame({text: [text], "category": pd.Categorical([text])}, pd.Index([text], name="sample"))
    rows = csv.reader(io.StringIO(csv_bytes(table).decode("utf-8-sig")), delimiter=separator)
    assert not [cell for row in rows for cell in row if cell.strip().startswith(tuple("=+-@"))]


def test_csv_keeps_numbers_letters_and_a_meaningful_index():
    table = pd.DataFrame(
        {"score": [-2.5, np.nan], "name": ["β-cell, 腫瘍", "x"]}, pd.Index([7, 3], name="row")
    )
    pd.testing.assert_frame_equal(pd.read_csv(io.BytesIO(csv_bytes(table)), index_col="row"), table)
    assert csv_bytes(table.rename_axis(None)).decode("utf-8-sig").startswith("score,name")


def test_xlsx_stores_text_as_text_and_numbers_as_numbers():
    table = pd.DataFrame({"=name": ["=1+1", "#N/A", "a\x00b"], "score": np.float32([-2.5, np.nan, 1])})
    sheet = openpyxl.load_workbook(io.BytesIO(xlsx_bytes({"A/B": table})))["A B"]
    assert list(sheet.values) == [("=name", "score"), ("=1+1", -2.5), ("#N/A", None), ("a\ufffdb", 1)]
    assert {cell.data_type for cell in sheet["A"]} == {"s"}
