"""Line a table of labels up with the samples."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import pandas as pd

from graphgonet_core.errors import Caution, InputError
from graphgonet_core.io.sources import listing, printable
from graphgonet_core.io.tables import MISSING, find_column, heading
from graphgonet_core.profiles.names import BARCODE, link_names

_HEADINGS = {
    "label": (
        "labels?",
        "class|group|condition|diagnosis|phenotype|disease|(sub|tumou?r_|cancer_)?type|status|outcome|target",
    ),
    "patient": ("(patient|subject|donor|participant|individual|case)(_?(id|barcode|identifier|number|no))?",),
    "tissue": ("tissue", "organ|primary_site|tissue_of_origin"),
}


def align_labels(
    samples: Sequence[str], table: pd.DataFrame, chosen: dict[str, str | None]
) -> tuple[pd.DataFrame, list[Caution]]:
    """The labelled samples' rows, indexed by the samples' positions, and notes on what did not match.

    `table` is from `read_labels`. `chosen` gives the user's column, or None, for `label`, `patient` and `tissue`.
    """
    name = table.attrs["name"]
    table = _with_sample_names(samples, table, name)
    id_column, link = _find_samples(samples, table, name)
    columns = {role: _column(table, role, given, name) for role, given in chosen.items()}
    if columns["label"] is None or (columns["label"] == id_column and not chosen["label"]):
        columns["label"] = _only_choice(table, name, [id_column, columns["patient"]], columns["tissue"])

    notes: list[Caution] = []
    labels = _one_spelling(table[columns["label"]], notes).tolist()
    if torn := [samples[i] for i, rows in link.items() if len({labels[row] for row in rows} - {""}) > 1]:
        raise InputError(
            f"There is more than one label for {listing(torn)} in {name}. Keep one row a sample."
        )
    row_of = {i: max(link[i], key=lambda row: labels[row] != "") for i in sorted(link)}
    rows = table.iloc[list(row_of.values())].set_axis(list(row_of))
    result = pd.DataFrame({"sample": [samples[i] for i in row_of]}, index=rows.index)
    result["label"] = [labels[row] for row in row_of.values()]
    result["patient"] = _patients(result["sample"], rows[columns["patient"]] if columns["patient"] else None)
    if columns["tissue"] and (tissues := _one_spelling(rows[columns["tissue"]], [])).ne("").any():
        result["tissue"] = tissues
    # A column that the user named has other uses under its own name: `study` may be the patient and the batch.
    named = {column for role, column in columns.items() if chosen[role] and column != role}
    for column in table:
        if column in named or column not in (id_column, *columns.values()):
            free = column not in result and column != "tissue"
            result[column if free else f"{column} (label file)"] = rows[column]

    labelled = result["label"] != ""
    if not labelled.any():
        raise InputError(f"The column {columns['label']} of {name} is empty for all samples.")
    used = {row for rows in link.values() for row in rows}
    left_out = {
        f"Samples that are not in {name} were left out": [s for i, s in enumerate(samples) if i not in link],
        "Samples with an empty label were left out": result["sample"][~labelled].tolist(),
        "Labels with no sample were ignored": [
            s for i, s in enumerate(table[id_column]) if s and i not in used
        ],
    }
    for note, names in left_out.items():
        if names:
            notes.append(Caution(f"{note} ({len(names):,}): {listing(names, 20)}.", "unmatched"))
    return result[labelled], notes


def _with_sample_names(samples: Sequence[str], table: pd.DataFrame, name: str) -> pd.DataFrame:
    """Add the names to labels that go by order, and give a table without a header its first row back."""
    known = set(samples)
    if table.attrs["in_order"]:
        if len(table) != len(samples):
            raise InputError(
                f"There are {len(table):,} labels for {len(samples):,} samples in {name}, which goes by order."
            )
        return table.assign(sample=samples)
    if any(column in known and column not in table[column].to_numpy() for column in table):
        columns = [f"column {i + 1}" for i in range(len(table.columns))]
        return pd.DataFrame([table.columns.tolist(), *table.to_numpy().tolist()], columns=columns)
    return table


def _find_samples(samples: Sequence[str], table: pd.DataFrame, name: str) -> tuple[str, dict[int, list[int]]]:
    """The column that names the most samples, and each sample's rows."""
    most = min(len(samples), len(table))
    links = {
        column: link_names(samples, table[column].tolist()) if table[column].nunique() >= most / 10 else {}
        for column in table
    }
    best = max(links, key=lambda column: (len(links[column]), "sample" in heading(column)))
    if len(links[best]) < max(most / 5, 1):
        raise InputError(
            f"Only {len(links[best])} of the {len(samples):,} samples are in {name}. The samples are named like "
            f"{listing(samples[:3])}; the labels have {listing(table[best][:3]) or 'no rows'}.",
            kind="unmatched",
        )
    return best, links[best]


def _patients(samples: pd.Series, given: pd.Series | None) -> pd.Series:
    barcodes = samples.str.extract(BARCODE)[0].str.upper().str.replace(r"[._]", "-", regex=True)
    patients = barcodes.where(barcodes.notna(), samples)
    if given is None:
        return patients
    given = _one_spelling(given, [])
    return given.where(given != "", patients)


def _column(table: pd.DataFrame, role: str, given: str | None, name: str) -> str | None:
    if given is not None:
        return find_column(table, given, name)
    for pattern in _HEADINGS[role]:
        found = [column for column in table if re.fullmatch(pattern, heading(column))]
        if found:
            return found[0] if len(found) == 1 or role != "label" else None
    return None


def _only_choice(table: pd.DataFrame, name: str, taken: list[str | None], tissue: str | None) -> str:
    others = [column for column in table if column not in taken]
    choices = [c for c in others if c != tissue and 1 < table[c].nunique() < len(table)] or others
    if not choices:
        raise InputError(f"{name} has no column of labels beside the sample names.")
    if len(choices) > 1:
        raise InputError(
            f"{name} has several columns that could be the label: {listing(choices, 30)}. "
            "Choose one as the label column (--label-column).",
            kind="label_column",
        )
    return choices[0]


def _one_spelling(column: pd.Series, notes: list[Caution]) -> pd.Series:
    """Names that differ only in case or spacing take their commonest spelling; NA and its like are empty."""
    spelling: dict[str, str] = dict.fromkeys(set(MISSING) - {"-"}, "")
    if not (column == "+").any():  # a minus beside a plus is a class, as in receptor status
        spelling["-"] = ""
    renamed = {}
    for text, _ in Counter(column).most_common():
        key = " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".")
        renamed[text] = spelling.setdefault(key, printable(text))
    if changes := [f"{text} as {usual}" for text, usual in renamed.items() if usual and usual != text]:
        notes.append(
            Caution(f"Labels that differ only in spelling were joined: {listing(changes)}.", "spelling")
        )
    return column.map(renamed)
