"""All that an analysis found, as one value that can be saved, looked into and applied to new profiles."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

import pandas as pd

from graphgonet_core.errors import Caution, InputError
from graphgonet_core.io.folders import Contents, FolderFormat
from graphgonet_core.locations import ASSETS
from graphgonet_core.model.normaliser import Normaliser
from graphgonet_core.profiles import Data, Profiles, Unit, read_profiles
from graphgonet_core.snsvm import scoring
from graphgonet_core.snsvm.enrichment import SIGNIFICANT, TermTest
from graphgonet_core.snsvm.migrations import from_version_1
from graphgonet_core.snsvm.module import DRAWN_GENES, Module
from graphgonet_core.snsvm.settings import Cell, Settings
from graphgonet_core.snsvm.validation import Validation

FORMAT = FolderFormat("GraphGONet SVM result", 2, migrations=(from_version_1,))
DEMO_RESULT = ASSETS / "snsvm"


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


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The modules of a whole grid. Get one from `analyse` or `Result.load`.

    Methods take a `cell`, by default the chosen one, and a class `label`, by default the first of `targets`.

    Attributes:
        grid: a row for each `class`, `sparsity` and `smoothness`, with the module's `size`, `edges`,
            `connectedness` (share of genes with a neighbour in it), `largest_component` and number of
            `enriched_terms`; the solver's `bias`, `objective`, `gap` and `converged`; and the cell's
            cross-validated `balanced_accuracy`. That guides the choice, so it flatters the chosen cell:
            quote `validation` instead.
        chosen: the most informative of the cells that are as accurate as the best.
        validation: the accuracy of that whole procedure on unseen patients, and the verdict.
        genes, selection, edges: what the methods look up. `selection` has a `fit` (row of `grid`), a `gene`
            (row of `genes`), its `weight`, and the `times` that resamples selected it.
    """

    about: About
    settings: Settings
    grid: pd.DataFrame
    chosen: Cell
    validation: Validation
    cohort_cautions: tuple[Caution, ...]
    genes: pd.DataFrame
    selection: pd.DataFrame
    edges: pd.DataFrame
    term_test: TermTest
    normaliser: Normaliser
    distance_limit: float

    def __repr__(self) -> str:
        lines = [
            f"SVM result for {', '.join(self.classes)}, chosen at {self.chosen}",
            self.validation.sentence,
        ]
        return "\n".join([*lines, self.finding, *self.cautions])

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(self.about.class_sizes)

    @property
    def targets(self) -> tuple[str, ...]:
        """The classes with a module of their own. Of two, the other has the same with signs turned."""
        return tuple(self.grid["class"].unique())

    @property
    def most_informative_target(self) -> str:
        """The first of the `targets` whose module at the chosen cell has the most enriched terms."""
        return max(self.targets, key=lambda label: self.grid["enriched_terms"][self._locate(None, label)[0]])

    @property
    def cautions(self) -> tuple[Caution, ...]:
        """What limits this result. Each has a `kind`, such as `duplicates`, `confounded` or `uncalibrated`."""
        cautions, about = list(self.cohort_cautions), self.about
        if about.uncertified:
            message = f"The optimum was not proven in {about.uncertified:,} of {about.fits:,} fits."
            cautions.append(Caution(message, "uncertified"))
        if not self.settings.shuffles:
            message = (
                "Enrichment was not calibrated against shuffled labels, which often give enriched terms too. "
                "Fit the cohort again, with shuffles, before you rely on a term."
            )
            cautions.append(Caution(message, "uncalibrated"))
        return tuple(cautions)

    @property
    def finding(self) -> str:
        """Whether there is anything to interpret, in words that hold no text of the user's."""
        if not self.validation.better_than_chance:
            return "So its genes should not be interpreted, and no term counts as enriched."
        counts = self.grid.groupby(["sparsity", "smoothness"])["enriched_terms"].sum()
        if not counts.any():
            return "The classes can be told apart, but no term is enriched in any module of the grid."
        if not (count := counts[self.chosen]):
            return "No term is enriched at the chosen cell. Only other cells of the grid have any."
        return f"At the chosen cell, {count:,} {'term is' if count == 1 else 'terms are'} enriched."

    def surface(self, column: str, label: str | None = None) -> pd.DataFrame:
        """A column of `grid` as smoothness (rows, rising) x sparsity (columns, falling)."""
        fit, _ = self._locate(None, label)
        rows = self.grid[self.grid["class"] == self.grid["class"][fit]]
        table = rows.pivot(index="smoothness", columns="sparsity", values=column)
        return table.sort_index(axis="columns", ascending=False)

    def module(self, cell: Cell | None = None, label: str | None = None) -> Module:
        """The selected genes with their weights, and the edges among them."""
        fit, sign = self._locate(cell, label)
        genes = self._genes_at(fit, sign)
        genes = genes[genes["weight"] != 0].sort_values("weight", key=abs, ascending=False, kind="stable")
        drawn = genes["gene"].iloc[:DRAWN_GENES]
        edges = self.edges.assign(a=self.edges["a"].map(drawn), b=self.edges["b"].map(drawn)).dropna()
        return Module(
            label=label or self.targets[0],
            cell=Cell(*(cell or self.chosen)),
            bias=sign * float(self.grid["bias"][fit]),
            connectedness=float(self.grid["connectedness"][fit]),
            genes=genes.assign(drawn=genes.index.isin(drawn.index)).set_index("gene"),
            edges=edges.reset_index(drop=True),
        )

    def stability(self, cell: Cell | None = None, label: str | None = None) -> pd.DataFrame:
        """Every gene that the cohort or any resample selected, by falling `frequency`."""
        genes = self._genes_at(*self._locate(cell, label)).set_index("gene")
        return genes.sort_values(["frequency", "weight"], key=abs, ascending=False)

    def enrichment(self, cell: Cell | None = None, label: str | None = None) -> pd.DataFrame:
        """The terms that hold a gene of the module, by rising p and indexed by id.

        Returns:
            A term's `name`, its `size` among the candidate genes, its `hits` in the module, as many as would
            be `expected`, the hypergeometric `p`, the `fdr`, and whether it is `enriched`. The false discovery
            rate is the larger of Benjamini and Hochberg's, and the share of shuffles that gave as small a p
            anywhere on the grid. A term is enriched at 5% or less, if the SVM is better than chance.
        """
        genes = self._genes_at(*self._locate(cell, label))
        terms = self.term_test.table(genes.index[genes["weight"] != 0].to_numpy())
        return terms.assign(enriched=(terms["fdr"] <= SIGNIFICANT) & self.validation.better_than_chance)

    def term_genes(
        self, term: str | list[str], cell: Cell | None = None, label: str | None = None
    ) -> pd.DataFrame:
        """The rows of the module's `genes` that are annotated to a term, or to any of several."""
        genes = self.module(cell, label).genes
        rows = self.term_test.rows_of([term] if isinstance(term, str) else term)
        return genes[genes.index.isin(self.genes["gene"][rows])]

    def term_symbols(self, term: str, module: Module) -> list[str]:
        """The symbols of a term's genes in one of this result's modules, heaviest first."""
        ids = self.genes["gene"].iloc[self.term_test.rows_of([term])]
        return module.genes["symbol"][module.genes.index.isin(ids)].tolist()

    def shared_terms(self, terms: pd.DataFrame, cell: Cell | None = None) -> pd.DataFrame:
        """The rows of another method's `class` and `term` table that are enriched in that class's module.

        They keep their other columns and gain those of `enrichment`.
        """
        joined = self.with_enrichment(terms, cell)
        return joined[joined["enriched"]].reset_index(drop=True)

    def with_enrichment(self, terms: pd.DataFrame, cell: Cell | None = None) -> pd.DataFrame:
        """As `shared_terms`, but every row whose term holds a gene of the module, enriched or not."""
        tested = pd.concat({label: self.enrichment(cell, label) for label in self.classes}, names=["class"])
        own = terms.drop(columns=tested.columns, errors="ignore")
        return own.merge(tested.reset_index(), on=["class", "term"])

    def read(self, data: Data, *, unit: Unit | None = None) -> Profiles:
        """As `read_profiles`, and knowing the cohort's own probe sets."""
        probes = self.genes.set_index("feature")[["gene"]] if self.normaliser.kind == "probe" else None
        return read_profiles(data, unit=unit, probe_map=probes)

    def score(
        self,
        profiles: Data,
        cell: Cell | None = None,
        label: str | None = None,
        *,
        allow_unlike: bool = False,
    ) -> scoring.Scores:
        """Score samples gene by gene: weight times standardised expression, plus the bias.

        Args:
            profiles: a path, a DataFrame either way round, a Series, AnnData or `Profiles`.
            allow_unlike: also score the samples that do not resemble the cohort. Otherwise they get NaN.

        Raises:
            InputError: for another platform; or if a sample lacks a fifth of the module's weight, or nearly
                all of the steady genes that set its scale. Short of that, a missing gene adds nothing.
        """
        scores = scoring.score(
            self.module(cell, label),
            self.read(profiles),
            self.normaliser,
            self.distance_limit,
            allow_unlike=allow_unlike,
        )
        if self.validation.better_than_chance:
            return scores
        caution = Caution("The SVM is no better than chance, so a score means nothing.", "chance")
        return replace(scores, cautions=(caution, *scores.cautions))

    def summary(self) -> dict[str, Any]:
        """What `graphgonet snsvm --json` prints: the chosen modules, their enriched terms and the validation."""
        return {
            **asdict(self.about),
            **self.chosen._asdict(),
            "shuffles": self.settings.shuffles,
            "finding": self.finding,
            "cautions": _as_records(self.cautions),
            "nested": self.validation.summary(),
            "modules": {label: self._module_summary(label) for label in self.targets},
        }

    def save(self, folder: str | Path, *, overwrite: bool = False) -> None:
        """Write a folder that holds no expression profile and no sample id."""
        validation = vars(self.validation) | {"confusion": self.validation.confusion.to_numpy().tolist()}
        details = {
            "about": asdict(self.about),
            "settings": asdict(self.settings),
            "chosen": self.chosen,
            "validation": validation,
            "cautions": _as_records(self.cohort_cautions),
            "shuffled_p": self.term_test.shuffled_p,
            "distance_limit": self.distance_limit,
            "normaliser": self.normaliser.details(),
        }
        tables = {
            "grid": self.grid,
            "genes": self.genes,
            "selection": self.selection,
            "edges": self.edges,
            "terms": self.term_test.terms,
            "links": self.term_test.links,
            "normaliser": self.normaliser.table,
        }
        FORMAT.write(Path(folder), Contents(details, {}, tables), overwrite=overwrite)

    @classmethod
    def load(cls, folder: str | Path = DEMO_RESULT) -> Self:
        """Open a saved result; by default the shipped one, of T- against B-lineage leukaemia."""
        return FORMAT.load(Path(folder), cls._from_contents)

    @classmethod
    def _from_contents(cls, contents: Contents) -> Self:
        details, tables, validation = contents.details, contents.tables, contents.details["validation"]
        about = About(**details["about"] | {"notes": tuple(details["about"]["notes"])})
        classes = list(about.class_sizes)
        return cls(
            about=about,
            settings=Settings(**details["settings"]),
            grid=tables["grid"],
            chosen=Cell(*details["chosen"]),
            validation=Validation(
                confusion=pd.DataFrame(validation["confusion"], classes, classes),
                choices=tuple(Cell(*cell) for cell in validation["choices"]),
                patients=validation["patients"],
                class_patients=tuple(validation["class_patients"]),
                logistic_regression=validation["logistic_regression"],
            ),
            cohort_cautions=tuple(Caution(**record) for record in details["cautions"]),
            genes=tables["genes"],
            selection=tables["selection"],
            edges=tables["edges"],
            term_test=TermTest(
                tables["terms"], tables["links"], about.candidates, tuple(details["shuffled_p"])
            ),
            normaliser=Normaliser(tables["normaliser"], **details["normaliser"]),
            distance_limit=details["distance_limit"],
        )

    def _module_summary(self, label: str) -> dict[str, Any]:
        fit, _ = self._locate(None, label)
        shape = self.grid.drop(columns=["class", "sparsity", "smoothness", "balanced_accuracy"])
        genes, terms = self.module(label=label).genes, self.enrichment(label=label)
        return shape.to_dict("records")[fit] | {
            "genes": genes.drop(columns="drawn").reset_index().to_dict("records"),
            "terms": terms[terms["enriched"]]
            .drop(columns="enriched")
            .reset_index(names="id")
            .to_dict("records"),
        }

    def _locate(self, cell: Cell | None, label: str | None) -> tuple[int, int]:
        """The row of `grid`, and −1 if the class asked for is the other of two."""
        cells, cell, label = self.settings.cells, Cell(*(cell or self.chosen)), label or self.targets[0]
        if cell not in cells:
            raise InputError(f"The grid has no cell at {cell}.", "unknown_cell")
        if label not in self.classes:
            raise InputError(
                f"There is no class {label!r}. The classes are {', '.join(self.classes)}.", "unknown_class"
            )
        if label not in self.targets:
            return cells.index(cell), -1
        return self.targets.index(label) * len(cells) + cells.index(cell), 1

    def _genes_at(self, fit: int, sign: int) -> pd.DataFrame:
        start, end = self.selection["fit"].searchsorted([fit, fit + 1])
        rows = self.selection.iloc[start:end]
        return self.genes.iloc[rows["gene"]].assign(
            weight=sign * rows["weight"].to_numpy(float),
            frequency=rows["times"].to_numpy() / self.about.resamples,
        )


def _as_records(cautions: tuple[Caution, ...]) -> list[dict[str, str]]:
    return [{"kind": caution.kind, "message": str(caution)} for caution in cautions]
