"""What reading a file gives: the profiles, and a receipt for what was done to them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np
import pandas as pd

from graphgonet_core.io.sources import listing

Unit = Literal[
    "counts",
    "cpm",
    "tpm",
    "fpkm",
    "log_counts",
    "log_cpm",
    "log_tpm",
    "log_fpkm",
    "intensity",
    "log_intensity",
    "scaled",
]
Rows = Sequence[int] | np.ndarray | slice


@dataclass(frozen=True, eq=False)
class Receipt:
    """How a file was understood. Its `rows` identifiers are `matched` + `merged` + `unmatched`.

    `matched` counts distinct genes or probe sets, `merged` the further rows folded into them, and
    `unmatched` the rows that name no known gene. `mapping` has a line for each row of the file:
    `input`, `gene` (Entrez id), `symbol` and `how`. `unmapped_share` is the share of the reads, or of the
    TPM or FPKM, that lies on unmatched rows; microarrays and scaled values have none.
    """

    file: str
    sha256: str
    format: str
    id_type: str
    unit: Unit
    unit_reason: str
    rows: int
    matched: int
    merged: int
    unmatched: int
    notes: tuple[str, ...]
    mapping: pd.DataFrame = field(repr=False)
    unit_sure: bool = True
    unmapped_share: float | None = None


@dataclass(frozen=True, eq=False)
class Profiles:
    """Expression of samples x features, as float32 on the linear scale, with NaN for missing.

    `features` are Entrez ids or probe set ids, and `genes` gives their `feature`, `gene` and `symbol`,
    one line a feature at most. `unit` is what the file held: logarithms have been undone.
    """

    samples: tuple[str, ...]
    features: pd.Index = field(repr=False)
    kind: Literal["gene", "probe"]
    genes: pd.DataFrame = field(repr=False)
    values: np.ndarray = field(repr=False)
    unit: Unit
    receipt: Receipt

    def __repr__(self) -> str:
        features = "genes" if self.kind == "gene" else "probe sets"
        shape = (
            f"{len(self.samples):,} samples ({listing(self.samples, 3)}) x {len(self.features):,} {features}"
        )
        return f"<Profiles: {shape}, read as {self.unit}>"

    @property
    def per_length(self) -> bool:
        """Whether the values were divided by transcript length, as TPM and FPKM are."""
        return self.unit.endswith(("tpm", "fpkm"))

    @property
    def empty(self) -> np.ndarray:
        """A mask of the samples whose values are all missing or zero."""
        return is_empty(self.values)

    def take(self, rows: Rows) -> Self:
        """The samples at these positions, or under this mask."""
        positions = np.arange(len(self.samples))[rows if isinstance(rows, slice) else list(rows)]
        return replace(self, samples=tuple(self.samples[i] for i in positions), values=self.values[positions])


def is_empty(values: np.ndarray) -> np.ndarray:
    """A mask of those of samples x features that hold nothing but zeros and missing values."""
    return ~((np.fmax.reduce(values, axis=1) > 0) | (np.fmin.reduce(values, axis=1) < 0))
