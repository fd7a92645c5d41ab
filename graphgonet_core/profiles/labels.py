"""Read a label file and line it up with the samples."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from graphgonet_core.errors import InputError
from graphgonet_core.io.sources import Source, listing, source_name
from graphgonet_core.io.tables import MAX_TABLE_BYTES, MISSING, heading, open_text, read_table
from graphgonet_core.profiles.formats import sample_name

_BARCODE = r"(?i)^(TCGA[-._]\w\w[-._]\w{4})"
_HEADINGS = {
    "label": (
        "labels?",
        "class|group|condition|diagnosis|phenotype|disease|(sub|tumou?r_|cancer_)?type|status|outcome|target",
    ),
    "patient": ("(patient|subject|donor|participant|individual|case)(_?(id|barcode|identifier|number|no))?",),
    "tissue": ("tissue", "organ|primary_site|tissue_of_origin"),
}


def read_labels(source: Source) -> pd.DataFrame:
    """A label file as it is, all text. A CLS file gives one column, `label`, in the samples' order."""
    with open_text(source, MAX_TABLE_BYTES) as text:
        lines = [line.split() for line in text if line.strip()]
    is_cls = len(lines) > 2 and re.fullmatch(r"\d+ \d+ 1", " ".join(lines[0])) and lines[1][0].startswith("#")
    table = _read_cls(source_name(source), lines) if is_cls else read_table(source)
    if any("\ufffd" in cell for cell in table.to_numpy().flat):
        raise InputError(
            f"{source_name(source)} has letters that are not UTF-8. Save it as CSV UTF-8 or xlsx."
        )
    return table


def _read_cls(name: str, lines: list[list[str]]) -> pd.DataFrame:
    classes = " ".join(lines[1]).lstrip("#").split()
    labels = [label for line in lines[2:] for label in line]
    seen = list(dict.fromkeys(labels))
    if len(labels) != int(lines[0][0]) or len(seen) > len(classes):
        raise InputError(
            f"{name} announces {lines[0][0]} samples in {len(classes)} classes, "
            f"but lists {len(labels)} in {len(seen)}."
        )
    if not set(seen) <= set(classes):
        # Numbers from 0 index the class names; other marks take them in order of first appearance.
        numbers = [str(i) for i in range(len(classes))]
        names = dict(zip(numbers if set(seen) <= set(numbers) else seen, classes, strict=False))
        labels = [names[label] for label in labels]
    table = pd.DataFrame({"label": labels})
    table.attrs["in_order"] = True
    return table


def align_labels(
    samples: Sequence[str], table: pd.DataFrame, name: str, chosen: dict[str, str | None]
) -> tuple[pd.DataFrame, list[str]]:
    """The labelled samples' rows, indexed by the samples' positions, and notes on what did not match.

    `chosen` gives the user's column, or None, for each of `label`, `patient` and `tissue`.
    """
    if table.attrs.get("in_order"):
        if len(table) != len(samples):
            raise InputError(f"{name} has {len(table)} labels for {len(samples)} samples; CLS goes by order.")
        table = table.assign(sample=samples)
    elif any(column in samples and column not in table[column].to_numpy() for column in table):  # no header
        table = pd.DataFrame([table.columns.tolist(), *table.to_numpy().tolist()]).rename(
            columns=lambda i: f"column {i + 1}"
        )
    links = {column: _link(samples, table[column].tolist()) for column in table}
    id_column = max(links, key=lambda column: (len(links[column]), "sample" in heading(column)))
    link = links[id_column]
    if len(link) < max(min(len(samples), len(table)) / 5, 1):
        raise InputError(
            f"Only {len(link)} of the {len(samples):,} samples are in {name}. The samples are named like "
            f"{listing(samples[:3])}; the labels have {listing(table[id_column][:3]) or 'no rows'}."
        )
    columns = {role: _column(table, role, given, name) for role, given in chosen.items()}
    if columns["label"] is None or (columns["label"] == id_column and not chosen["label"]):
        columns["label"] = _only_choice(table, name, [id_column, columns["patient"]], columns["tissue"])

    notes: list[str] = []
    labels = _one_spelling(table[columns["label"]], notes)
    if torn := [
        samples[i] for i, rows in link.items() if len(rows) > 1 and len(set(labels.iloc[rows]) - {""}) > 1
    ]:
        raise InputError(f"{name} gives more than one label to {listing(torn)}. Keep one row a sample.")
    texts = labels.tolist()
    row_of = {i: max(link[i], key=lambda row: texts[row] != "") for i in sorted(link)}
    rows = table.iloc[list(row_of.values())].set_axis(list(row_of))
    result = pd.DataFrame({"sample": [samples[i] for i in row_of]}, index=rows.index)
    result["label"] = [texts[row] for row in row_of.values()]
    barcodes = result["sample"].str.extract(_BARCODE)[0].str.upper().str.replace(r"[._]", "-", regex=True)
    result["patient"] = barcodes.where(barcodes.notna(), result["sample"])
    if columns["patient"]:
        patients = _one_spelling(rows[columns["patient"]], [])
        result["patient"] = patients.where(patients != "", result["patient"])
    if columns["tissue"] and (tissues := _one_spelling(rows[columns["tissue"]], [])).ne("").any():
        result["tissue"] = tissues
    for column in table.columns.difference([id_column, *filter(None, columns.values())], sort=False):
        taken = column in ("sample", *chosen)
        result[f"{column} (label file)" if taken else column] = rows[column]

    used = {row for rows in link.values() for row in rows}
    left_out = {
        f"Samples that are not in {name} were left out": [s for i, s in enumerate(samples) if i not in link],
        "Samples with an empty label were left out": result["sample"][result["label"] == ""].tolist(),
        "Labels with no sample were ignored": [
            s for i, s in enumerate(table[id_column]) if s and i not in used
        ],
    }
    notes += [f"{note} ({len(names):,}): {listing(names, 20)}." for note, names in left_out.items() if names]
    if not (result["label"] != "").any():
        raise InputError(f"The column {columns['label']} of {name} is empty for all samples.")
    return result[result["label"] != ""], notes


def _column(table: pd.DataFrame, role: str, given: str | None, name: str) -> str | None:
    if given is not None:
        found = [given] if given in table else [c for c in table if heading(c) == heading(given)]
        if not found:
            raise InputError(f"{name} has no column {given!r}. Its columns are {listing(table.columns, 30)}.")
        return found[0]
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
            "Choose one as the label column (--label-column)."
        )
    return choices[0]


def _one_spelling(column: pd.Series, notes: list[str]) -> pd.Series:
    """Names that differ only in case or spacing take their commonest spelling; NA and its like are empty."""
    spelling: dict[str, str] = dict.fromkeys(set(MISSING) - {"-"}, "")
    if not (column == "+").any():  # a minus beside a plus is a class, as in receptor status
        spelling["-"] = ""
    renamed = {}
    for text, _ in Counter(column).most_common():
        key = " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".")
        renamed[text] = spelling.setdefault(key, text)
    if changes := [f"{text} as {usual}" for text, usual in renamed.items() if usual and usual != text]:
        notes.append(f"Labels that differ only in spelling were joined: {listing(changes)}.")
    return column.map(renamed)


def _loose(name: str) -> str:
    """A name without what R and spreadsheets change: case, punctuation, a leading X, leading zeros."""
    return re.sub(r"^x?0*(?=\d)", "", heading(sample_name(name)))


def _vial(name: str) -> str:
    """A TCGA barcode as far as the sample type, which tells a patient's tumour from their normal tissue."""
    return heading(name[:15]) if re.match(_BARCODE + r"[-._]\d\d", name) else ""


def _link(samples: Sequence[str], names: list[str]) -> dict[int, list[int]]:
    """The rows that name each sample: exactly if any do, else loosely, as long as that is unambiguous."""
    link: dict[int, list[int]] = {}
    if len(set(names)) < min(len(samples), len(names)) / 10:
        return link
    spellings: tuple[Callable[[str], str], ...] = (str, _loose, _vial)
    for spell in spellings:
        used = {row for rows in link.values() for row in rows}
        waiting = {i: spell(sample) for i, sample in enumerate(samples) if i not in link}
        if not waiting:
            break
        rows: dict[str, list[int]] = {}
        for row in np.setdiff1d(np.arange(len(names)), list(used)).tolist():
            rows.setdefault(spell(names[row]), []).append(row)
        claims = Counter(waiting.values())
        link |= {
            i: rows[key]
            for i, key in waiting.items()
            if key and key in rows and (claims[key] == 1 or spell is _vial)
        }
    return link
