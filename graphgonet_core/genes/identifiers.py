"""Match a whole file's identifiers to genes, with what only the whole file can tell."""

import re
from datetime import date, timedelta

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphgonet_core.errors import InputError
from graphgonet_core.genes.table import ALIAS, FORMER, UNKNOWN, find_genes, gene_table
from graphgonet_core.io.sources import listing

SUMMARY = (
    r"(?i:^(__\w+|N_(unmapped|multimapping|noFeature|ambiguous)|no_feature|ambiguous|too_low_aQual"
    r"|not_aligned|alignment_not_unique|(grand |sub)?totals?( .*)?|sum|mean|average|library.size):?$)"
)
# Affymetrix 3' and transcript-cluster arrays, Illumina BeadChips, Agilent.
PROBE = r"(?i:^[^E].*_[as]t$|^TC\w+\.hg\.\d$|^ILMN_\d+$|^A_\d\d_P\d+$)"

_MOUSE_IDS = r"(?i)ENSMUS[GT]\d|^MGI:|^14[1-6]\d{4}_(._)?at$|^A_5\d_P\d+$"
_OTHER_SPECIES_IDS = r"(?i:ENS[A-Z]{3}[GT]\d|^FBgn\d|^WBGene\d|^AT\dG\d{5})"
# Gene families that the two nomenclatures spell differently.
_MOUSE_SYMBOLS = (
    r"(?i)^(\w+\dRik\d?|Gm\d{3,}|Zfp\d{3}\w?|Olfr\d+|Vmn\dr\d+|H2-[A-Z]\w*|Trp53\w*|Car\d+|Ly6[ac]\d?)$"
)
_HUMAN_SYMBOLS = r"(?i)^(ZNF\d+\w?|C[\dXY]+orf\d+|HLA-\w+|LINC\d+|KIAA\d+|TP53\w*|CA\d+)$"

_MONTHS = {
    "feb": 2,
    "mar": 3,
    "mär": 3,
    "mrz": 3,
    "apr": 4,
    "sep": 9,
    "oct": 10,
    "okt": 10,
    "dec": 12,
    "dez": 12,
}
_DATE_SYMBOLS = {2: ["FEB"], 3: ["MARCH", "MARC"], 4: ["APR"], 9: ["SEPT", "SEP"], 10: ["OCT"], 12: ["DEC"]}
_MONTH = rf"({'|'.join(_MONTHS)})\pL*\.?"
_DATE = (
    rf"(?i)^(\d\d?[-./ ]+{_MONTH}([-./ ]+\d+)?|{_MONTH}[-./ ]+\d\d?|\d+[-./]\d\d?[-./]\d+([ T]00:00.*)?"
    r"|(3[6-9]|4[0-9])\d{3})$"
)

# The files of one pipeline share their ids. These are kept by their hash, as they may be samples' names.
_known_shares: dict[int, float] = {}


def matches(ids: pa.Array, pattern: str) -> np.ndarray:
    """A mask of the identifiers that hold a pattern."""
    return pc.match_substring_regex(ids, pattern).fill_null(False).to_numpy(zero_copy_only=False)


def gene_likeness(ids: pa.Array) -> float:
    """How much a row or column of names looks like a list of genes or probe sets: 0 for not at all.

    It is the number recognised, heavily discounted by the share that is not, because a few sample
    names (T1, 1005) are always some gene's alias or number.
    """
    if not len(ids) or is_counter(ids):
        return 0.0
    some = ids.take(np.linspace(0, len(ids) - 1, min(len(ids), 300), dtype=int))
    key = hash(tuple(some.to_pylist()))
    if (share := _known_shares.get(key)) is None:
        known = matches(some, rf"(?i)ENS[A-Z]*[GT]R?\d{{10}}|^[NX][MR]_\d|{PROBE}|{_OTHER_SPECIES_IDS}")
        if known.mean() < 0.9:
            known = known | (find_genes(some)[0] >= 0)
        if len(_known_shares) > 1000:
            _known_shares.clear()
        share = _known_shares[key] = float(known.mean())
    return len(ids) * share**4


def is_counter(ids: pa.Array) -> bool:
    """Whether a column only numbers the rows."""
    start = [text for text in ids[:50].to_pylist() if text]
    return len(start) > 2 and any(start == [str(i + first) for i in range(len(start))] for first in (0, 1))


def check_species(name: str, ids: pa.Array) -> None:
    """Refuse a file that is not human. Mouse symbols would otherwise match their human namesakes."""
    some = ids.take(np.linspace(0, len(ids) - 1, min(len(ids), 5000), dtype=int))
    advice = "GraphGONet works with human genes only."
    mouse, human = matches(some, _MOUSE_SYMBOLS), matches(some, _HUMAN_SYMBOLS)
    for species, found, least in (
        ("mouse data", matches(some, _MOUSE_IDS), len(some) / 2),
        ("data from another species", matches(some, _OTHER_SPECIES_IDS), len(some) / 2),
        ("mouse data", mouse, 2 * human.sum() + len(some) / 500),
    ):
        if found.sum() > least:
            examples = listing(some.filter(found)[:3].to_pylist())
            raise InputError(f"{name} looks like {species} ({examples}). {advice}")
    title_case = matches(some, r"^[A-Z][a-z][a-z\d-]+$").mean() > 0.5
    if title_case and not human.any() and (find_genes(some)[0] >= 0).mean() > 0.5:
        raise InputError(
            f"{name} spells its symbols as mouse genes are spelled ({listing(some[:3].to_pylist())}) and has "
            f"no gene found only in humans. {advice} If it is human, write the symbols in capitals."
        )


def match_genes(columns: list[pa.Array]) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Each row's position in `gene_table` (-1 for none), how it was found, and notes for the receipt.

    The first column decides. The others, such as a symbol beside a retired id, fill in for it.
    """
    ids = columns[0]
    rows, how = find_genes(ids)
    guessed = (how == FORMER) | (how == ALIAS)
    # Beside the gene's own row, a row under its old name is nearly always some other gene.
    for kind, trusted in ((FORMER, ~guessed), (ALIAS, how != ALIAS)):
        clash = (how == kind) & np.isin(rows, rows[trusted & (rows >= 0)])
        rows[clash], how[clash] = -1, f"{kind} of a gene that has its own row"
    for other in columns[1:]:
        waiting = np.flatnonzero(rows < 0)
        found, kinds = find_genes(other.take(waiting))
        new = (found >= 0) & (kinds != ALIAS) & ~np.isin(found, rows[how != "transcript"])
        rows[waiting[new]], how[waiting[new]] = found[new], kinds[new] + " in another column"
    notes = _mend_dates(ids, rows, how) if (how == "symbol").sum() > (rows >= 0).sum() / 2 else []
    return rows, how, notes


def _mend_dates(ids: pa.Array, rows: np.ndarray, how: np.ndarray) -> list[str]:
    """Give back, in place, the genes whose symbols a spreadsheet made into dates."""
    symbols, present = gene_table()["symbol"].to_numpy(), set(rows.tolist())
    mended, doubtful = [], []
    for position in np.flatnonzero((how == UNKNOWN) & matches(ids, _DATE))[:200]:
        text = ids[position].as_py()
        names = [f"{stem}{day}" for month, day in _dates(text) for stem in _DATE_SYMBOLS.get(month, [])]
        found, kinds = find_genes(pa.array(names, pa.string()))
        official = found[(found >= 0) & (kinds != ALIAS)]
        readings = sorted(set((official if len(official) else found[found >= 0]).tolist()) - present)
        if len(readings) == 1:
            rows[position], how[position] = readings[0], "mended date"
            mended.append(f"{text} = {symbols[readings[0]]}")
        elif readings:
            how[position] = f"date that could be {' or '.join(symbols[readings])}"
            doubtful.append(f"{text} ({' or '.join(symbols[readings])})")
    notes = {
        "Symbols that a spreadsheet had made into dates were mended": mended,
        "Dates that could stand for more than one gene were left out": doubtful,
    }
    return [f"{note}: {listing(dict.fromkeys(cases))}." for note, cases in notes.items() if cases]


def _dates(text: str) -> list[tuple[int, int]]:
    """The (month, number) pairs that a date may have come from."""
    numbers = [int(number) for number in re.findall(r"\d+", text)]
    if month := re.search("|".join(_MONTHS), text.casefold()):
        return [(_MONTHS[month[0]], numbers[0])]
    if len(numbers) == 1:
        serial = date(1899, 12, 30) + timedelta(numbers[0])
        numbers = [serial.year, serial.month, serial.day]
    first, second, third = numbers[:3]
    if first < 1900:
        return [(second, first)] if "." in text else [(first, second), (second, first)]
    # Some locales take SEPT2 for September 2002.
    return [(second, third)] + ([(second, first - 2000)] if third == 1 and first <= 2015 else [])
