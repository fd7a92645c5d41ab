"""The genes that one fit selects."""

from dataclasses import dataclass

import pandas as pd

from graphgonet_core.snsvm.settings import Cell

DRAWN_GENES = 300


@dataclass(frozen=True, eq=False, repr=False)
class Module:
    """The genes selected at one cell, for one class against the rest.

    Attributes:
        label: the class.
        cell: its sparsity and smoothness.
        bias: the score of a sample with the cohort's mean expression.
        connectedness: the share of the genes that have a neighbour in the module.
        genes: `symbol`, `weight` (positive if high expression speaks for `label`), `frequency` (the share
            of resamples that selected it too) and `drawn`; indexed by Entrez id, heaviest first.
        edges: `a`, `b` (Entrez ids) and `weight`, among the `drawn` genes, which are the 300 heaviest.
    """

    label: str
    cell: Cell
    bias: float
    connectedness: float
    genes: pd.DataFrame
    edges: pd.DataFrame

    def __repr__(self) -> str:
        heaviest = ", ".join(self.genes["symbol"][:5])
        return f"<Module for {self.label} at {self.cell}: {len(self.genes):,} genes; heaviest {heaviest}>"

    @property
    def stable_genes(self) -> pd.DataFrame:
        """The rows of `genes` that at least half of the resamples select too."""
        return self.genes[self.genes["frequency"] >= 0.5]
