"""From profiles to calls."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from graphgonet_core.errors import InputError
from graphgonet_core.model.atlas import Atlas, Placement
from graphgonet_core.model.calls import MIN_COVERAGE, Call, Caller, too_few_genes
from graphgonet_core.model.card import Card
from graphgonet_core.model.class_names import unnamed_types
from graphgonet_core.model.clinical import Clinical
from graphgonet_core.model.normaliser import Normaliser
from graphgonet_core.network.ensemble import Ensemble, Selection
from graphgonet_core.ontology.graph import TermGraph
from graphgonet_core.profiles import Profiles, Receipt

SAMPLES_AT_ONCE = 128


@dataclass(frozen=True, eq=False)
class Prediction:
    """One sample's call and what led to it. It holds the sample's expression, so treat it as patient data."""

    sample: str
    call: Call
    clinical: Clinical = field(repr=False)
    profile: Profiles = field(repr=False)  # the sample alone, with every gene of its file
    placement: Placement = field(repr=False)
    selection: Selection = field(repr=False)

    @property
    def receipt(self) -> Receipt:
        """How the sample's file was read."""
        return self.profile.receipt

    @property
    def missing_genes(self) -> int:
        """How many of the model's inputs the sample lacks. They are estimated from the others."""
        return int((~self.placement.measured).sum())


@dataclass(frozen=True, eq=False, repr=False)
class Predictor:
    """The parts of a model that make a call. It is never changed, so threads can share it."""

    card: Card
    genes: pd.DataFrame  # `gene` (Entrez id) and `symbol` for each of the graph's features
    normaliser: Normaliser
    ensemble: Ensemble
    atlas: Atlas

    @property
    def graph(self) -> TermGraph:
        return self.ensemble.graph

    @cached_property
    def classes(self) -> tuple[str, ...]:
        return tuple(self.card.class_names)

    @cached_property
    def symbols(self) -> np.ndarray:
        return self.genes["symbol"].to_numpy()

    @cached_property
    def sites(self) -> tuple[str, ...]:
        """The tissues that the model has seen, and so can be told to expect around a biopsy."""
        return tuple(sorted(set(self.atlas.groups["tissue"]) - {""}))

    @cached_property
    def unnamed_types(self) -> tuple[str, ...]:
        """Cancers that the model cannot name. Empty unless its classes are TCGA's tumour types."""
        return unnamed_types(self.classes)

    def predictions(
        self, profiles: Profiles, rows: np.ndarray | None = None, clinical: Sequence[Clinical] | None = None
    ) -> Iterator[Prediction]:
        """A prediction for each sample, or for those at `rows`. `clinical` has an entry for every sample."""
        self.normaliser.check_platform(profiles)
        if (coverage := self.graph.features.isin(profiles.features).mean()) < MIN_COVERAGE:
            raise InputError(too_few_genes(coverage), kind="too_few_genes")
        rows = np.arange(len(profiles.samples)) if rows is None else rows
        other_platform = profiles.unit.endswith("intensity") != self.card.unit.endswith("intensity")
        for start in range(0, len(rows), SAMPLES_AT_ONCE):
            some = rows[start : start + SAMPLES_AT_ONCE]
            placements = self.atlas.place(self.normaliser.transform(profiles, some, missing=np.nan))
            selections = self.ensemble.select(placement.x for placement in placements)
            for row, placement, selection in zip(some, placements, selections, strict=True):
                scores = self.ensemble.scores(selection).mean(axis=0)
                call = self._caller(scores, placement, other_platform=other_platform)
                known = clinical[row] if clinical else Clinical()
                yield Prediction(
                    profiles.samples[row], call, known, profiles.take([row]), placement, selection
                )

    def contrast(self, target: str, versus: str | None = None) -> np.ndarray:
        """The weights that turn the classes' scores into that of `target`, or of `target` less `versus`."""
        for label in (target, versus or target):
            if label not in self.classes:
                raise InputError(f"The model has no class {label!r}. It has {', '.join(self.classes)}.")
        weights = np.array([(label == target) - (label == versus) for label in self.classes], float)
        # A sigmoid's score is already one class against the other.
        return weights / 2 if versus and self.ensemble.sigmoid else weights

    def term_relevances(self, prediction: Prediction, target: str | None = None) -> np.ndarray:
        """Every term's mean relevance for a class (by default the likeliest), in the graph's order."""
        selection = prediction.selection
        parts = self.ensemble.relevances(selection) @ self.contrast(target or prediction.call.likeliest)
        return np.bincount(selection.terms.ravel(), parts.ravel(), len(self.graph)) / len(self.ensemble)

    def term_number(self, term_id: str) -> int:
        if term_id not in self.graph.terms.index:
            raise InputError(f"The model's graph has no term {term_id!r}.")
        return int(self.graph.terms.index.get_loc(term_id))

    @cached_property
    def _caller(self) -> Caller:
        return Caller(self.card.class_names, self.atlas, self.card.calibration)
