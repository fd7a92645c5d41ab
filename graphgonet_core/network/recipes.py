"""How a network is started and trained. Every recipe keeps the paper's equations 1 to 5."""

import math
from dataclasses import dataclass
from typing import Literal

from graphgonet_core.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The defaults are the default recipe. Vary one with `dataclasses.replace`; docs/method.md has the reasons."""

    name: str = "default"

    terms: int = 40  # kept by a member for a patient
    ratio: float | None = None  # the paper's r, which takes the place of `terms`
    selection: Literal["top", "random", "none"] = "top"

    min_genes: int = 10  # smaller terms are merged into their parents
    max_genes: int | None = 300  # larger terms have no genes of their own, only children
    truncate: bool = False  # remove the leaves once
    damping: float = 0.5  # see Normaliser.fit
    pseudocount: float = 16.0  # where a well-expressed gene reads 1,000
    drop_batch_genes: bool = True

    mixing: float = 0.6  # the share of the samples that are mixed with normal tissue, if the cohort has any
    shifting: bool = True  # add other laboratories' shifts, if the cohort has several studies or batches
    scatter: float = 0.5  # with either, each gene gets noise of up to this many log2 units
    dropout: float = 0.25  # with neither

    gene_sets: bool = True  # start a term as its genes' average, and not as a dense layer's random weights
    bounded: bool = True  # gene and output weights are mostly positive; w_G = 1 and 0 <= w_N <= 1
    enrichment: bool = True  # bound a term's weight for a class by its enrichment in the class's genes
    competition: float = 0.2  # see step.gradients
    widest: int = 150  # terms kept at first; they fall to `terms` over the `narrowing` share of training
    narrowing: float = 0.4
    smoothing: float = 0.03  # of the labels
    oversampling: float = 0.7  # the share of class balancing, on a log scale, done by drawing

    rate: float = 0.01  # of the biases, w_G and w_N
    gene_rate: float = 0.04
    output_rate: float = 0.015
    gene_decay: float = 0.03
    annealing: float = 0.5  # the last share of training, over which the rates fall to 0
    epochs: int = 40
    min_steps: int = 6  # an epoch on a small cohort
    patience: int | None = None  # epochs without a new best before a member stops; with None it never does
    delta: float = 0.001  # a new best is this far below the lowest validation loss before it

    def __post_init__(self) -> None:
        if self.terms < 1:
            raise InputError(f"A member must keep at least one term, not {self.terms}.")
        if self.ratio is not None and not 0 < self.ratio <= 1:
            raise InputError(f"The selection ratio must be above 0 and at most 1, not {self.ratio}.")

    @property
    def augments(self) -> bool:
        return bool(self.mixing or self.shifting)

    def selected(self, terms: int) -> int:
        """How many of a graph's terms a member keeps for a patient.

        >>> Recipe(ratio=0.001).selected(10_636)
        11
        """
        if self.selection == "none":
            return terms
        return min(terms, self.terms if self.ratio is None else math.ceil(round(terms * self.ratio, 9)))


RECIPES = {
    "default": Recipe(),
    "paper": Recipe(
        name="paper",
        terms=10,
        min_genes=1,
        max_genes=None,
        truncate=True,
        damping=0.0,
        pseudocount=4.0,
        drop_batch_genes=False,
        mixing=0.0,
        shifting=False,
        gene_sets=False,
        bounded=False,
        enrichment=False,
        competition=0.0,
        narrowing=0.0,
        dropout=0.0,
        smoothing=0.0,
        oversampling=0.0,
        rate=0.001,
        gene_rate=0.001,
        output_rate=0.001,
        gene_decay=0.0,
        annealing=0.0,
        epochs=50,
        min_steps=1,
        patience=5,
    ),
}
