"""Turn cells into numbers, whichever way their locale writes them."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphgonet_core.errors import InputError
from graphgonet_core.io.tables import MISSING

_SPACES = "\u00a0\u202f\u2009 '’"
NUMBER = rf"(?i)^[-+−]?(\d[\d.,{_SPACES}]*|[.,]\d+|inf(inity)?)(e[-+]?\d+)?$"
_PLAIN = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf(inity)?)$"


class NotANumberError(Exception):
    """Holds the position of the first cell that is not a number."""


def _grouped(mark: str) -> str:
    return rf"^[-+−]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+([^\d{mark}]\d+)?$"


def decimal_mark(name: str, cells: pa.Array) -> str:
    """The decimal mark of these cells. The other one, where it occurs, groups thousands.

    >>> decimal_mark("a.csv", pa.array(["1,234", "0,5"])), decimal_mark("a.csv", pa.array(["1,234,000", "5"]))
    (',', '.')
    """
    characters = bytes(cells.buffers()[-1] or b"")
    if b"," not in characters and b"." not in characters:
        return "."
    some = _spread_over(cells, 1000)
    cells = some if _count(some, "[.,]") >= 50 else _spread_over(cells, 50_000)
    cells = pc.utf8_trim_whitespace(cells)
    cells = cells.filter(pc.match_substring_regex(cells, NUMBER))
    marked = {mark: cells.filter(pc.match_substring(cells, mark)) for mark in ".,"}
    decimals = {mark: len(some) - _count(some, _grouped(mark)) for mark, some in marked.items()}
    if any(decimals.values()):
        return max(decimals, key=decimals.__getitem__)
    mark, other = ",." if len(marked[","]) else ".,"
    doubtful, whole = marked[mark], _count(cells, r"^[1-9]\d{0,2}$")
    # All marks are followed by three digits. Grouped counts come with many bare numbers under 1,000.
    if _count(doubtful, r"[.,].*[.,]") or (len(doubtful) >= 10 and whole > len(doubtful) / 10):
        return other
    if mark == "," and (len(doubtful) < 10 or _count(doubtful, r"^\d{3}") > len(doubtful) / 2):
        raise InputError(
            f"In {name}, the comma in {doubtful[0]} could mark decimals or thousands. "
            "Save the numbers with a decimal point and no thousands separator."
        )
    return mark


def _spread_over(cells: pa.Array, count: int) -> pa.Array:
    return cells.take(np.linspace(0, len(cells) - 1, min(len(cells), count), dtype=int))


def _count(cells: pa.Array, pattern: str) -> int:
    return pc.match_substring_regex(cells, pattern).true_count


def parse_numbers(cells: pa.Array, mark: str) -> np.ndarray:
    """Cells as float32, with NaN for the empty ones.

    >>> parse_numbers(pa.array(["1.234,5", " 2 000", "n/a"]), ",").tolist()
    [1234.5, 2000.0, nan]
    """
    if mark == ".":
        with suppress(pa.ArrowInvalid):
            empty = pc.equal(cells, "")
            return _floats(pc.if_else(empty, None, cells) if empty.true_count else cells)
    cells = pc.replace_substring(pc.utf8_trim_whitespace(cells), "−", "-")
    cells = pc.if_else(pc.is_in(pc.ascii_lower(cells), pa.array(MISSING)), None, cells)
    thousands = _SPACES + ("," if mark == "." else ".")
    grouped = pc.match_substring_regex(cells, _grouped(thousands))
    if grouped.true_count:
        cells = pc.if_else(grouped, pc.replace_substring_regex(cells, f"[{thousands}]", ""), cells)
    cells = pc.replace_substring(cells, mark, ".")
    try:
        return _floats(cells)
    except pa.ArrowInvalid:
        raise NotANumberError(pc.index(pc.match_substring_regex(cells, _PLAIN), False).as_py()) from None


def _floats(cells: pa.Array) -> np.ndarray:
    return cells.cast(pa.float32()).to_numpy(zero_copy_only=False)
