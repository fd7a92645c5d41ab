"""The genes behind the usual stains, and any other gene, in one sample and in the types that it might be."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from graphgonet_core.errors import InputError
from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.explanation.stains import STAINS, USUAL_STAINS
from graphgonet_core.model.class_names import TCGA_NAMES, is_normal
from graphgonet_core.model.gene_ranges import GeneRanges
from graphgonet_core.model.normaliser import Normaliser
from graphgonet_core.profiles import gene_table, resolve_genes

_UNREADABLE = ("empty", "few_genes", "other_platform")
# In log2 units.
_LEAST_TOP = 13.0  # of a gene's scale, so that a gene that no type expresses is not blown up
_LEAST_STEP = 2.0  # between the medians of two types that a stain parts
_HEAD_START = 2.0  # of a usual stain, which every laboratory has
_STAINS_A_TYPE = 2
_BRIEF = 27  # markers
_HIGH = 0.85  # of a gene's scale


class Range(NamedTuple):
    """The 10th, 50th and 90th centile of a type's training samples."""

    low: float
    median: float
    high: float


@dataclass(frozen=True)
class Level:
    """A gene's normalised log2 expression, which is NaN if the sample's file has no value for it.

    `ranges` has the candidate types', by label, and is empty if the model has none for the gene. `scale` runs
    from no expression to the most that any of the model's types shows.
    """

    gene: str
    stain: str
    value: float
    ranges: Mapping[str, Range]
    scale: tuple[float, float]

    @property
    def measured(self) -> bool:
        return not np.isnan(self.value)

    @property
    def height(self) -> float:
        """Where the sample lies on the gene's scale, from 0 to 1."""
        return self.place(self.value)

    def place(self, value: float) -> float:
        low, high = self.scale
        return min(max((value - low) / (high - low), 0.0), 1.0)


@dataclass(frozen=True)
class Panel:
    """The sample's markers. There are none where its file's values cannot be put on the model's scale.

    Attributes:
        levels: every stain's gene.
        brief: the usual stains, those of the call, those that part the types, and a few that are high here.
        parting: for each type, the stains that set it apart from the call, or the call from its rivals.
    """

    levels: Sequence[Level] = ()
    brief: Sequence[Level] = ()
    parting: Mapping[str, Sequence[str]] = field(default_factory=dict)


def marker_panel(explanation: Explanation, labels: Sequence[str]) -> Panel:
    """The sample's markers beside their ranges in the types `labels`, of which the first is the call."""
    if explanation.call.cause in _UNREADABLE:
        return Panel()
    levels = gene_levels(explanation, [stain.gene for stain in STAINS], labels)
    names, call = explanation.model.card.class_names, explanation.call.label
    # Only in a model whose labels are TCGA's is "BRCA" sure to mean breast cancer.
    tumours = [
        label for label in labels if names[label] == TCGA_NAMES.get(label.upper()) and not is_normal(label)
    ]
    wanted, parting = {stain.name for stain in USUAL_STAINS}, {}
    if call in tumours:
        wanted |= {stain.name for stain in STAINS if stain.marks(tumours[0])}
        for label in tumours:
            others = tumours[1:] if label == call else tumours[:1]
            if others and (stains := _parting_stains(levels, label, others)):
                parting[label] = stains
                wanted.update(stains)
    high = [level for level in levels if level.stain not in wanted and level.height >= _HIGH]
    high.sort(key=lambda level: -level.height)
    wanted |= {level.stain for level in high[: max(_BRIEF - len(wanted), 0)]}
    return Panel(levels, [level for level in levels if level.stain in wanted], parting)


def find_gene(name: str) -> str:
    """The symbol of a gene that is given by its stain's name, its symbol, an alias or an id."""
    stains = {stain.name.casefold(): stain.gene for stain in STAINS}
    (gene,) = resolve_genes([stains.get(name.strip().casefold(), name)])
    if gene is None:
        raise InputError(
            f"{name!r} names no gene, or more than one. Try its official symbol.", kind="unknown_gene"
        )
    return str(gene_table().at[gene, "symbol"])


def gene_levels(explanation: Explanation, genes: Sequence[str], labels: Sequence[str]) -> list[Level]:
    """The level of each gene, by symbol. It is read from the file, whether or not the model has the gene."""
    ranges, profile = explanation.model.gene_ranges, explanation.profile
    table, features = _lookup(ranges, tuple(genes))
    if unknown := [gene for gene in genes if gene not in features]:
        in_file = profile.genes[profile.genes["symbol"].isin(unknown)]
        features = dict(zip(in_file["symbol"], in_file["feature"], strict=True)) | features
    normaliser = _reaching(ranges, tuple(features.values()))
    expression = replace(ranges, normaliser=normaliser).expression(profile)
    values = dict(zip(features, expression[list(features.values())].tolist(), strict=True))
    stains = {stain.gene: stain.name for stain in STAINS}
    levels = []
    for gene in genes:
        by_type = table.get(gene, {})
        levels.append(
            Level(
                gene,
                stains.get(gene, ""),
                values.get(gene, np.nan),
                {label: by_type[label] for label in labels if by_type},
                _scale(normaliser, list(by_type.values())),
            )
        )
    return levels


def _parting_stains(levels: Sequence[Level], label: str, others: Sequence[str]) -> tuple[str, ...]:
    """Stains that mark one type and not the first of `others`, the least overlap of their ranges first."""
    gaps = {}
    for stain, level in zip(STAINS, levels, strict=True):
        if level.ranges and stain.marks(label) and not stain.marks(others[0]):
            own = level.ranges[label]
            if own.median >= level.ranges[others[0]].median + _LEAST_STEP:
                gap = np.mean([own.low - level.ranges[other].high for other in others])
                gaps[stain.name] = gap + (_HEAD_START if stain in USUAL_STAINS else 0)
    return tuple(sorted(gaps, key=lambda name: -gaps[name])[:_STAINS_A_TYPE])


def _scale(normaliser: Normaliser, ranges: Sequence[Range]) -> tuple[float, float]:
    if normaliser.prescaled:
        return min([0.0, *(each.low for each in ranges)]), max([1.0, *(each.high for each in ranges)])
    return float(np.log2(normaliser.pseudocount)), max([_LEAST_TOP, *(each.high for each in ranges)])


@lru_cache(maxsize=8)
def _lookup(ranges: GeneRanges, genes: tuple[str, ...]) -> tuple[dict[str, dict[str, Range]], dict[str, str]]:
    """Each known gene's range in every type, and its feature: of several probe sets, the brightest."""
    symbols = ranges.symbols[ranges.symbols.isin(genes)]
    brightness = ranges.normaliser.table["mean"][symbols.index].sort_values()
    features = dict(zip(symbols[brightness.index], brightness.index, strict=True))
    table: dict[str, dict[str, Range]] = {gene: {} for gene in features}
    for label in ranges.classes:
        rows = ranges.of(label).loc[list(features.values()), list(Range._fields)].to_numpy().tolist()
        for gene, row in zip(features, rows, strict=True):
            table[gene][label] = Range(*row)
    return table, features


@lru_cache(maxsize=8)
def _reaching(ranges: GeneRanges, features: tuple[str, ...]) -> Normaliser:
    """The ranges' normaliser, cut down to its anchors and `features`, and extended to those that it lacks."""
    table = ranges.normaliser.table
    kept = table[table["reference"].notna() | table.index.isin(features)]
    added = pd.DataFrame(
        {"log_length": 0.0, "mean": 0.0, "scale": 1.0}, pd.Index(features).difference(table.index)
    )
    if added.empty:
        return replace(ranges.normaliser, table=kept)
    if ranges.normaliser.kind == "gene" and not ranges.normaliser.prescaled:
        log_lengths = np.log2(gene_table()["length"])
        centre = (log_lengths.reindex(kept.index) - kept["log_length"]).median()
        added["log_length"] = (log_lengths.reindex(added.index) - centre).fillna(0.0)
    return replace(ranges.normaliser, table=pd.concat([kept, added]))
