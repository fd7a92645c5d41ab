"""Tables as files for a spreadsheet, in which text stays text and numbers stay numbers.

The index is written as the first columns, unless it is only unnamed row numbers.
"""

import io
import re
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from graphgonet_core.io.outputs import replacing

TABLE_SUFFIXES = (".tsv", ".csv", ".parquet", ".xlsx")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
# A spreadsheet set to split on semicolons or tabs starts a new cell after each, even inside quotes.
_LATER_FORMULA = re.compile(r"(?<=[;\t\r\n])(?=[ \"]*[=+\-@＝＋－＠])")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def csv_bytes(table: pd.DataFrame) -> bytes:
    """UTF-8 with the mark that Excel needs. Text that would be read as a formula gets a leading apostrophe.

    >>> csv_bytes(pd.DataFrame({"sample": ["=1+1"], "score": [-2.5]})).decode("utf-8-sig").split()
    ['sample,score', "'=1+1,-2.5"]
    """
    return str(_without_formulas(table).to_csv(index=False, lineterminator="\r\n")).encode("utf-8-sig")


def xlsx_bytes(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    """A workbook with a sheet for each table. Text is stored as text, so it needs no apostrophe."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    def cell(value: object) -> object:
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, _NOT_IN_XML.sub("\ufffd", value))
        text.data_type = "s"
        return text

    workbook, file = Workbook(write_only=True), io.BytesIO()
    for name, table in sheets.items():
        sheet = workbook.create_sheet(re.sub(r"[\[\]:*?/\\'\x00-\x1f]", " ", name)[:31])
        sheet.freeze_panes = "A2"
        table = _flat(table)
        for row in [table.columns, *table.astype(object).where(table.notna(), None).to_numpy()]:
            sheet.append([cell(value) for value in row])
    workbook.save(file)
    return file.getvalue()


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Write a table for a pipeline, in the format of one of `TABLE_SUFFIXES`. Text files are plain UTF-8."""
    suffix = path.suffix.lower()
    with replacing(path) as draft:
        if suffix == ".parquet":
            _flat(table).to_parquet(draft, index=False)
        elif suffix == ".xlsx":
            draft.write_bytes(xlsx_bytes({path.stem: table}))
        else:
            separator = "," if suffix == ".csv" else "\t"
            _without_formulas(table).to_csv(draft, sep=separator, index=False, lineterminator="\n")


def _without_formulas(table: pd.DataFrame) -> pd.DataFrame:
    table = _flat(table).rename(columns=_inert)
    for position, dtype in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            table.isetitem(position, table.iloc[:, position].map(_inert))
    return table


def _flat(table: pd.DataFrame) -> pd.DataFrame:
    numbered = table.index.name is None and pd.api.types.is_integer_dtype(table.index)
    return table.reset_index(drop=numbered, allow_duplicates=True)


def _inert(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = _LATER_FORMULA.sub("'", value)
    return f"'{text}" if _FORMULA.match(value) else text
