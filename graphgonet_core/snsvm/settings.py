"""What an analysis can be asked for."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from graphgonet_core.errors import InputError

Margin = Literal["auto", "hard", "soft"]
MAX_CELLS = 400


class Cell(NamedTuple):
    """A place in the grid: λ and β."""

    sparsity: float
    smoothness: float

    def __str__(self) -> str:
        return f"sparsity {self.sparsity:g}, smoothness {self.smoothness:g}"


@dataclass(frozen=True)
class Settings:
    """The grid, the margin and the resampling.

    Attributes:
        sparsities, smoothnesses: λ and β, kept in the order in which the module grows: λ falling, β rising.
        margin: "auto" is the paper's hard margin if every class can be separated, and otherwise soft.
        cost: the soft margin's charge for a sample, before classes are balanced.
        folds: of cross-validation; fewer are used if a class has fewer patients.
        repeats: how often the cohort is dealt into folds. Each training set is one resample.
        seed: for the folds and the shuffles.
        shuffles: how often the grid is fitted to shuffled labels, to calibrate enrichment. The least false
            discovery rate that can be shown is 1 / (shuffles + 1). With 0, enrichment is not calibrated.
    """

    sparsities: tuple[float, ...] = (512, 256, 128, 64, 32, 16, 8, 4, 2, 1)
    smoothnesses: tuple[float, ...] = (0, 0.25, 0.5, 1, 2, 4, 8, 16, 32, 64)
    margin: Margin = "auto"
    cost: float = 1.0
    folds: int = 5
    repeats: int = 4
    seed: int = 0
    shuffles: int = 39

    def __post_init__(self) -> None:
        for name, falling in (("sparsities", True), ("smoothnesses", False)):
            values = getattr(self, name)
            if not len(values) or not all(0 <= value < math.inf for value in values):
                raise _refused("Sparsity and smoothness each need at least one value, of zero or more.")
            object.__setattr__(self, name, tuple(sorted(set(map(float, values)), reverse=falling)))
        if (cells := len(self.sparsities) * len(self.smoothnesses)) > MAX_CELLS:
            raise _refused(f"The grid has {cells} cells, and the limit is {MAX_CELLS}.")
        if self.margin not in get_args(Margin):
            raise _refused(f"The margin must be auto, hard or soft, not {self.margin!r}.")
        if not 0 < self.cost < math.inf:
            raise _refused("The cost must be above zero.")
        if self.folds not in range(3, 21) or self.repeats not in range(1, 101) or self.seed < 0:
            raise _refused("Use 3 to 20 folds, 1 to 100 repeats, and a seed of zero or more.")
        if self.shuffles != 0 and self.shuffles not in range(19, 1000):
            raise _refused("Use 19 to 999 shuffles: with fewer, no term could pass at 5%.")

    @property
    def cells(self) -> list[Cell]:
        return [Cell(sparsity, beta) for beta in self.smoothnesses for sparsity in self.sparsities]


def _refused(message: str) -> InputError:
    return InputError(message, "option")
