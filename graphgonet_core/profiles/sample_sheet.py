"""A sample sheet: what is known of each sample beside its expression."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from graphgonet_core.errors import InputError
from graphgonet_core.io.sources import Source, listing, printable, source_name
from graphgonet_core.io.tables import MISSING, heading, read_table, text_table
from graphgonet_core.profiles.names import link_names

MAX_SHEET_BYTES = 2**20
MAX_SHEET_ROWS = 5000
MAX_SHEET_COLUMNS = 100
# Each field's headings as `heading` spells them, the surest first.
_HEADINGS = {
    "sample": ("sample_?(id|name|barcode)?|samples", "file_?(name)?", "id|name|barcode|library|run|column_1"),
    "site": (
        "(biopsy_?|sample_|specimen_|anatomic(al)?_|tissue_)?(site|location)(_of_.*biopsy)?",
        "tissue|organ",
    ),
    "sex": ("(patient_|reported_)?(sex|gender)(_.*)?",),
    "number": (
        "(case|accession|lab(oratory)?)_?(number|no|nr|id)?|number|no",
        "patient_?(number|no|nr|id)?|mrn",
    ),
    "specimen": ("specimen(_type|_description)?|material|sample_type",),
    "comment": ("comments?|notes?|remarks?",),
}
_SEXES: dict[str, Literal["female", "male"]] = {
    **dict.fromkeys(("f", "female", "woman", "w", "xx"), "female"),
    **dict.fromkeys(("m", "male", "man", "xy"), "male"),
}
_UNKNOWN = {*map(heading, MISSING), "u", "unknown", "not_known", "not_reported", "unspecified"}


@dataclass(frozen=True)
class SampleDetails:
    """A sample's row. `site` is as it was typed; `number`, `specimen` and `comment` are for its report."""

    site: str | None = None
    sex: Literal["female", "male"] | None = None
    number: str = ""
    specimen: str = ""
    comment: str = ""


@dataclass(frozen=True)
class SampleSheet:
    """The details of each sample, by the name that the sheet gives it."""

    rows: dict[str, SampleDetails]

    def match(self, samples: Sequence[str]) -> dict[str, SampleDetails]:
        """The details of those samples that the sheet names. Case, punctuation and file endings may differ."""
        details = list(self.rows.values())
        return {samples[i]: details[rows[0]] for i, rows in self._link(samples).items()}

    def unused(self, samples: Sequence[str]) -> list[str]:
        """The sheet's names that none of these samples took."""
        used = {row for rows in self._link(samples).values() for row in rows}
        return [name for row, name in enumerate(self.rows) if row not in used]

    def _link(self, samples: Sequence[str]) -> dict[int, list[int]]:
        """Rows that fit a sample equally well, and disagree, are taken by none."""
        details = list(self.rows.values())
        link = link_names(samples, list(self.rows))
        return {i: rows for i, rows in link.items() if len({details[row] for row in rows}) == 1}


def read_sample_sheet(source: Source | pd.DataFrame) -> SampleSheet:
    r"""Read a table with a `sample` column and any of `site`, `sex`, `number`, `specimen` and `comment`.

    >>> from graphgonet_core.profiles import Upload
    >>> sheet = read_sample_sheet(Upload("sheet.csv", b"Sample ID;Gender;Biopsy site\np1;F;liver\n"))
    >>> sheet.match(["P1", "P2"])
    {'P1': SampleDetails(site='liver', sex='female', number='', specimen='', comment='')}
    """
    in_memory = isinstance(source, pd.DataFrame)
    name = "The sample sheet" if in_memory else source_name(source)
    table = text_table(source) if in_memory else read_table(source)
    columns = {field: column for field in _HEADINGS if (column := _column(table, field, name))}
    if "sample" not in columns and "number" in columns:
        columns["sample"] = columns["number"]
    if "sample" not in columns or len(columns) == 1:
        raise InputError(
            f"{name} needs a column headed sample, and one of site, sex, number, specimen or comment. "
            f"Its columns are {listing(table.columns, 30)}.",
            kind="not_a_sheet",
        )
    rows: dict[str, SampleDetails] = {}
    for cells in table[list(columns.values())].to_numpy().tolist():
        row = dict(zip(columns, cells, strict=True))
        if not (sample := row.pop("sample")):
            continue
        site, sex = row.pop("site", ""), row.pop("sex", "")
        site = unicodedata.normalize("NFKC", printable(site)).rstrip(".")
        known_sex = parse_sex(sex, f"{name} gives the sex of {listing([sample])}")
        details = SampleDetails(None if heading(site) in _UNKNOWN else site, known_sex, **row)
        if rows.setdefault(sample, details) != details:
            raise InputError(
                f"{name} has two different rows for {listing([sample])}. Keep one row a sample.",
                kind="sample_sheet",
            )
    return SampleSheet(rows)


def parse_sex(text: str, subject: str = "The sex is given") -> Literal["female", "male"] | None:
    """A sex as people write it, or None for unknown. `subject` starts the message if it is neither.

    >>> parse_sex("F"), parse_sex("Male"), parse_sex("n/a")
    ('female', 'male', None)
    """
    if heading(text) not in {*_SEXES, *_UNKNOWN, "other"}:
        raise InputError(
            f"{subject} as {text[:40]!r}. Write female or male, F or M, or leave it empty.",
            kind="sample_sheet",
        )
    return _SEXES.get(heading(text))


def is_sample_sheet(source: Source) -> bool:
    """Whether a file is headed as a sample sheet, to tell one from the expression files that come with it."""
    try:
        table = read_table(source, MAX_SHEET_BYTES)
    except InputError:
        return False
    fields = [
        field
        for field, patterns in _HEADINGS.items()
        if any(re.fullmatch("|".join((field, *patterns)), heading(column)) for column in table)
    ]
    # A table of expression may have such columns too, beside its thousands of genes.
    small = len(table) <= MAX_SHEET_ROWS and len(table.columns) <= MAX_SHEET_COLUMNS
    return small and len(fields) > 1 and not {"sample", "number"}.isdisjoint(fields)


def _column(table: pd.DataFrame, field: str, name: str) -> str | None:
    for pattern in (field, *_HEADINGS[field]):
        found = [column for column in table if re.fullmatch(pattern, heading(column))]
        if len(found) > 1 and field in ("site", "sex"):
            raise InputError(
                f"{name} has several columns that could be the {field}: {listing(found)}. Head one of them {field}.",
                kind="sample_sheet",
            )
        if found:
            return found[0]
    return None
