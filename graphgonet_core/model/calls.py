"""A call: what a sample is taken for, and how far to trust that."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from graphgonet_core.model.clinical import Sex

Status = Literal["confident", "uncertain", "out_of_scope"]
STATUSES: tuple[Status, ...] = ("confident", "uncertain", "out_of_scope")
Cause = Literal[
    "clear",
    "close_call",
    "unfamiliar",
    "preparation",
    "background",
    "few_reads",
    "few_genes",
    "not_tissue",
    "other_platform",
    "site",
    "sex",
    "unvalidated",
    "empty",
]
MAX_PROBABILITY = 0.999  # no test set is large enough to support a higher one


@dataclass(frozen=True)
class Background:
    """The normal tissue around a tumour, and its estimated share of the sample's reads."""

    tissue: str
    fraction: float


@dataclass(frozen=True)
class Family:
    """A group of related tumour types, and the sum of their probabilities."""

    name: str
    probability: float


@dataclass(frozen=True)
class Call:
    """`label` is None when out of scope. `candidates` are the classes that remain, likeliest first."""

    status: Status
    label: str | None
    probabilities: Mapping[str, float] = field(repr=False)
    candidates: tuple[str, ...]
    reason: str
    cause: Cause = "clear"  # the reason, for programs
    tissue: str | None = None  # the organ of a normal call
    detection_limit: float | None = None  # of a normal call: a smaller share of tumour would be missed
    background: Background | None = None
    family: Family | None = None  # where the type is uncertain and its family is not
    resembles: str | None = None  # the TCGA code of the nearest reference profile, where that is a lead
    expressed_sex: Sex | None = None  # from XIST and the Y chromosome's genes, where they are clear
    possible_swap: bool = False  # the expression contradicts the sex that was given

    @property
    def likeliest(self) -> str:
        return max(self.probabilities, key=self.probabilities.__getitem__)
