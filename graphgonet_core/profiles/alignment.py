"""Which heading stands over which column, where a header has fewer or more cells than the rows."""

import re
from typing import Literal

import numpy as np
import pyarrow as pa

from graphgonet_core.errors import InputError
from graphgonet_core.genes.identifiers import PROBE, is_counter
from graphgonet_core.genes.table import ALIAS, FORMER, find_genes
from graphgonet_core.io.sources import listing
from graphgonet_core.io.tables import heading, is_id_heading
from graphgonet_core.profiles.headings import is_annotation

# Words that give away the heading of a column of ids, in a few languages.
_ID_WORDS = re.compile(
    r"(^|_)(g[eè]n[eio]?s?|id|ids|names?|nom|locus|loci|key|rows?|rn|x|v1)(_|$)"
    r"|gene|symbol|ensembl|entrez|refseq|probe|transcript|feature|name|gen_?id"
)
_SAMPLE_WORDS = re.compile(
    r"tumou?r|normal|control|ctrl|healthy|treat|cancer|primary|metast|baseline|parent|mock|wt|wild|ref|blank|pool"
)


def align_header(name: str, header: list[str], body: list[list[str]], valued: np.ndarray) -> list[str]:
    """A heading for each column. R leaves out that of its row names, and people lose others.

    `body` is the first rows below the header, and `valued` a mask of the columns that hold numbers.
    """
    width, given = len(valued), trimmed(header)
    row_names = valued[0] and not valued[1] and valued[2:].any()  # R's row numbers, before the ids
    valued = np.append(valued[0] and not row_names, valued[1:])
    lengths = sorted(len(trimmed(row)) for row in body)
    first_value, last_value = (int(column) for column in np.flatnonzero(valued)[[0, -1]])
    filled = max(lengths[len(lengths) // 2], last_value + 1)  # columns, without empty ones and stray notes
    plain = given + [""] * (width - len(given))
    shifted = ["", *plain[:-1]]
    if len(given) == width:
        ends_as_rows_do = len(header) > width
        if width > filled and (ends_as_rows_do or (filled > last_value + 1 and is_id_heading(given[-1]))):
            raise misfit(name, given, filled)
        return plain
    if valued.sum() == 1 and len(given) == 1:
        return plain if len(header) >= width or _role(given, 0) == "ids" else shifted
    if first_value == 1 and is_counter(pa.array([row[0] for row in body])) and valued[2:].any():
        first_value += is_id_heading(given[0]) and is_gene(body[0][1])  # row numbers, then Entrez ids
    # All turns on the heading that would stand over the first values, if R had written the table.
    role = _role(given, first_value - 1) if 0 < first_value <= len(given) and given[0] else "ids"
    padded = len(header) - len(given) > width - filled
    if len(given) >= filled and (role == "ids" or (role == "unknown" and len(header) >= width)):
        return plain  # rows end with a separator
    if len(given) == filled - 1 and (role == "sample" or (role == "unknown" and not padded)):
        return shifted
    if len(given) == len(header) == width - 1 and role == "sample" and filled > 2:
        return shifted  # the last sample is empty
    raise misfit(name, given, filled if len(given) != filled else width)


def _role(headings: list[str], position: int) -> Literal["ids", "sample", "unknown"]:
    """What a heading stands over, going by its words and by how like those after it it is."""
    title, others = headings[position], [other for other in headings[position + 1 :][:50] if other]
    shape = re.sub(r"\d+", "0", title)
    if shape != title and any(re.sub(r"\d+", "0", other)[:3] == shape[:3] for other in others):
        return "sample"
    if is_gene(title) and not is_id_heading(title):
        return "sample" if any(map(is_gene, others[:5])) else "unknown"
    if not title or is_id_heading(title) or _ID_WORDS.search(heading(title)):
        return "ids"
    if _SAMPLE_WORDS.search(title.lower()):
        return "sample"
    coded = [bool(re.search(r"\d", other)) or other.isupper() for other in (title, *others)]
    odd_one_out = len(others) > 1 and all(coded[1:]) and not coded[0]
    related = any(other[:3].lower() == title[:3].lower() for other in others)
    return "ids" if odd_one_out and not is_annotation(title) and not related else "unknown"


def misfit(name: str, headings: list[str], columns: int) -> InputError:
    """The refusal of a header that cannot be laid over its columns."""
    cause = "A heading is missing" if len(headings) < columns else "There are too many headings"
    return InputError(
        f"{name} has {len(headings):,} headings ({listing(headings, 5)}) for {columns:,} columns. {cause}, so "
        "it cannot be told which sample is which. Give each column one heading, that of the gene ids too.",
        kind="headings",
    )


def heads_ids(cell: str) -> bool:
    """Whether a cell could only be the heading of a column of ids."""
    has_id_word = len(cell) < 25 and not re.search(r"\d", cell) and _ID_WORDS.search(heading(cell))
    return bool(has_id_word) or is_id_heading(cell)


def is_gene(cell: str) -> bool:
    """Whether a cell names a gene or probe set beyond doubt, which an alias does not."""
    if re.search(rf"{PROBE}|ENS[GT]\d", cell):
        return True
    rows, how = find_genes(pa.array([cell]))
    return bool(rows[0] >= 0 and how[0] not in (ALIAS, FORMER))


def trimmed(cells: list[str]) -> list[str]:
    """Without the empty cells at its end."""
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]
