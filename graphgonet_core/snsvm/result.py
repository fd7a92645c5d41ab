"""All that an analysis found, as one value that can be saved, looked into and applied to new profiles."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from graphgonet_core.errors import InputError
from graphgonet_core.io.folders import Contents, FolderFormat
from graphgonet_core.locations import ASSETS
from graphgonet_core.model.normaliser import Normaliser
from graphgonet_core.profiles import Profiles
from graphgonet_core.snsvm.enrichment import Annotations
from graphgonet_core.snsvm.settings import Cell, Settings
from graphgonet_core.snsvm.validation import Validation

FORMAT = FolderFormat("GraphGONet SVM result", 1)
DEMO_RESULT = ASSETS / "snsvm"
DRAWN_GENES = 300
SIGNIFICANT = 0.05
MIN_COVERAGE = 0.8


@dataclass(frozen=True)
class About:
    """Where a result comes from.

    Attributes:
        candidates, network_edges: the genes that could have been selected, and the edges among them.
        fits, uncertified: problems solved, resamples included, and those whose optimum was not proven.
    """

    name: str
    description: str
    cohort_sha256: str
    class_sizes: dict[str, int]
    network: str
    network_edges: int
    candidates: int
    ontology: str
    hard_margin: bool
    resamples: int
    fits: int
    uncertified: int
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Module:
    """The genes selected at one cell, for one class against the rest.

    Attributes:
        genes: `symbol`, `weight` (positive if high expression speaks for `label`), `frequency` (the share
            of resamples that selected it too) and `drawn`; indexed by Entrez id, heaviest first.
        edges: `a`, `b` (Entrez ids) and `weight`, among the `drawn` genes, which are the 300 heaviest.
    """

    label: str
    cell: Cell
    bias: float
    genes: pd.DataFrame
    edges: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Scores:
    """Scores for `module.label`: above 0 speaks for it, and the training samples' margin is at ±1.

    Attributes:
        contributions: weight times standardised expression; samples x the module's genes.
        coverage: the share of the module's absolute weight that each sample has values for.
    """

    module: Module
    contributions: pd.DataFrame
    coverage: pd.Series

    @property
    def total(self) -> pd.Series:
        return self.module.bias + self.contributions.sum(axis=1)


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Methods take a `cell`, by default the chosen one, and a class, by default the first of `targets`.

    Attributes:
        grid: a row for each `class`, `sparsity` and `smoothness`, with the module's `size`, `edges`,
            `connectedness` (share of genes with a neighbour in it) and `largest_component`; the solver's
            `bias`, `objective`, `gap` and `converged`; and the cell's cross-validated `balanced_accuracy`.
            That guides the choice, so it flatters the chosen cell: quote `validation` instead.
        genes, selection, edges: what the methods look up. `selection` has a `fit` (row of `grid`), a `gene`
            (row of `genes`), its `weight`, and the `times` that resamples selected it.
    """

    about: About
    settings: Settings
    grid: pd.DataFrame
    chosen: Cell
    validation: Validation
    genes: pd.DataFrame
    selection: pd.DataFrame
    edges: pd.DataFrame
    annotations: Annotations
    normaliser: Normaliser

    def __repr__(self) -> str:
        return f"<SVM result: {', '.join(self.classes)}; {len(self.settings.cells)} cells; {self.chosen}>"

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(self.about.class_sizes)

    @property
    def targets(self) -> tuple[str, ...]:
        """The classes with a module of their own. Of two, the other has the same with signs turned."""
        return tuple(self.grid["class"].unique())

    def surface(self, column: str, label: str | None = None) -> pd.DataFrame:
        """A column of `grid` as smoothness (rows, rising) x sparsity (columns, falling)."""
        rows = self.grid[self.grid["class"] == self.grid["class"][self._locate(None, label)[0]]]
        return rows.pivot(index="smoothness", columns="sparsity", values=column).iloc[:, ::-1]

    def module(self, cell: Cell | None = None, label: str | None = None) -> Module:
        fit, sign = self._locate(cell, label)
        genes = self._genes_at(fit, sign).query("weight != 0")
        genes = genes.sort_values("weight", key=lambda weights: -weights.abs(), kind="stable")
        drawn = genes["gene"].iloc[:DRAWN_GENES]
        edges = self.edges.assign(a=self.edges["a"].map(drawn), b=self.edges["b"].map(drawn)).dropna()
        return Module(
            label or self.targets[0],
            Cell(*(cell or self.chosen)),
            sign * float(self.grid["bias"][fit]),
            genes.assign(drawn=genes.index.isin(drawn.index)).set_index("gene"),
            edges.reset_index(drop=True),
        )

    def stability(self, cell: Cell | None = None, label: str | None = None) -> pd.DataFrame:
        """Every gene that the cohort or any resample selected, by falling `frequency`."""
        genes = self._genes_at(*self._locate(cell, label)).set_index("gene")
        return genes.sort_values(["frequency", "weight"], key=lambda column: -column.abs())

    def enrichment(self, cell: Cell | None = None, label: str | None = None) -> pd.DataFrame:
        """The module's terms by rising p: `name`, `size`, `hits`, `expected`, `p` and `fdr`, by term id."""
        genes = self._genes_at(*self._locate(cell, label))
        return self.annotations.test(genes.index[genes["weight"] != 0].to_numpy())

    def term_genes(self, term: str, cell: Cell | None = None, label: str | None = None) -> pd.DataFrame:
        """The rows of the module's `genes` that are annotated to a term."""
        genes = self.module(cell, label).genes
        return genes[genes.index.isin(self.genes["gene"][self.annotations.rows_of(term)])]

    def shared_terms(
        self, terms: pd.DataFrame, cell: Cell | None = None, *, max_fdr: float = SIGNIFICANT
    ) -> pd.DataFrame:
        """The rows of another method's `class` and `term` table that are enriched in that class's module.

        They keep their other columns and gain those of `enrichment`.
        """
        enriched = pd.concat({label: self.enrichment(cell, label) for label in self.classes}, names=["class"])
        own = terms.drop(columns=enriched.columns, errors="ignore")
        return own.merge(enriched[enriched["fdr"] <= max_fdr].reset_index(), on=["class", "term"])

    def score(self, profiles: Profiles, cell: Cell | None = None, label: str | None = None) -> Scores:
        """Score samples gene by gene. A missing gene adds nothing; too many of them are refused."""
        module = self.module(cell, label)
        columns = self.normaliser.features.get_indexer(module.genes["feature"])
        values = self.normaliser.transform(profiles, missing=np.nan)[:, columns]
        weights = module.genes["weight"].to_numpy()
        coverage = 1 - np.isnan(values) @ (np.abs(weights) / np.abs(weights).sum())
        if coverage.min() < MIN_COVERAGE:
            raise InputError(
                f"A sample has values for only {coverage.min():.0%} of the module's genes, by weight. "
                f"A score needs {MIN_COVERAGE:.0%}."
            )
        contributions = pd.DataFrame(np.nan_to_num(values) * weights, profiles.samples, module.genes.index)
        return Scores(module, contributions, pd.Series(coverage, profiles.samples))

    def summary(self) -> dict[str, Any]:
        """The chosen cell's modules, their enriched terms and the validation, as plain values."""
        validation, modules = self.validation, {}
        for label in self.targets:
            modules[label] = self.grid.iloc[[self._locate(None, label)[0]], 3:-1].to_dict("records")[0] | {
                "genes": self.module(label=label)
                .genes.drop(columns="drawn")
                .reset_index()
                .to_dict("records"),
                "terms": self.enrichment(label=label)
                .query(f"fdr <= {SIGNIFICANT}")
                .reset_index(names="id")
                .to_dict("records"),
            }
        nested = {name: getattr(validation, name) for name in ("accuracy", "interval", "balanced_accuracy")}
        nested["recall"] = validation.recall.to_dict()
        return asdict(self.about) | self.chosen._asdict() | {"nested": nested, "modules": modules}

    def save(self, folder: str | Path, *, overwrite: bool = False) -> None:
        details = {
            "about": asdict(self.about),
            "settings": asdict(self.settings),
            "chosen": self.chosen,
            "confusion": self.validation.confusion.to_numpy().tolist(),
            "choices": self.validation.choices,
            "patients": self.validation.patients,
            "normaliser": self.normaliser.details(),
        }
        tables = {name: getattr(self, name) for name in ("grid", "genes", "selection", "edges")} | {
            "terms": self.annotations.terms,
            "links": self.annotations.links,
            "normaliser": self.normaliser.table,
        }
        FORMAT.write(Path(folder), Contents(details, {}, tables), overwrite=overwrite)

    @classmethod
    def load(cls, folder: str | Path = DEMO_RESULT) -> Self:
        """Open a saved result; by default the shipped one, of myelodysplastic syndrome."""
        contents = FORMAT.read(Path(folder))
        details, tables = contents.details, dict(contents.tables)
        about = About(**details["about"] | {"notes": tuple(details["about"]["notes"])})
        confusion = pd.DataFrame(details["confusion"], list(about.class_sizes), list(about.class_sizes))
        return cls(
            about=about,
            settings=Settings(**details["settings"]),
            chosen=Cell(*details["chosen"]),
            validation=Validation(confusion, tuple(map(Cell._make, details["choices"])), details["patients"]),
            annotations=Annotations(tables.pop("terms"), tables.pop("links"), about.candidates),
            normaliser=Normaliser(tables.pop("normaliser"), **details["normaliser"]),
            **tables,
        )

    def _locate(self, cell: Cell | None, label: str | None) -> tuple[int, int]:
        """The row of `grid`, and −1 if the class asked for is the other of two."""
        cells, cell, label = self.settings.cells, cell or self.chosen, label or self.targets[0]
        if cell not in cells:
            raise InputError(f"The grid has no cell with sparsity {cell[0]:g} and smoothness {cell[1]:g}.")
        if label not in self.classes:
            raise InputError(f"There is no class {label!r}. The classes are {', '.join(self.classes)}.")
        if label not in self.targets:
            return cells.index(cell), -1
        return self.targets.index(label) * len(cells) + cells.index(cell), 1

    def _genes_at(self, fit: int, sign: int) -> pd.DataFrame:
        rows = self.selection.iloc[slice(*self.selection["fit"].searchsorted([fit, fit + 1]))]
        return self.genes.iloc[rows["gene"]].assign(
            weight=sign * rows["weight"].to_numpy(float),
            frequency=rows["times"].to_numpy() / self.about.resamples,
        )
