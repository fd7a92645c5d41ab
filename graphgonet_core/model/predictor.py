"""From profiles to calls."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from graphgonet_core.errors import InputError
from graphgonet_core.io.sources import listing
from graphgonet_core.model.atlas import Atlas, Placement
from graphgonet_core.model.caller import MIN_COVERAGE, Caller, too_few_genes
from graphgonet_core.model.calls import Call
from graphgonet_core.model.card import Card
from graphgonet_core.model.class_names import is_normal, unnamed_types
from graphgonet_core.model.clinical import Clinical
from graphgonet_core.model.leads import Leads
from graphgonet_core.model.normaliser import Normaliser
from graphgonet_core.model.organs import organ_name
from graphgonet_core.model.signs import SignReader
from graphgonet_core.model.sites import STAND_INS
from graphgonet_core.network.ensemble import Ensemble, Selection
from graphgonet_core.ontology.graph import TermGraph
from graphgonet_core.profiles import Profiles, Receipt

SAMPLES_AT_ONCE = 16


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
    leads: Leads | None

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
        tissues = set(self.atlas.groups["tissue"]) - {""}
        return tuple(sorted(tissues | {site for site, others in STAND_INS.items() if tissues & set(others)}))

    def find_site(self, text: str) -> str:
        """The one of `sites` that is meant, as "colorectum" by "Colon". Raises `InputError` if there is none."""
        if site := {organ_name(site): site for site in self.sites}.get(organ_name(text)):
            return site
        known = f"It knows {listing(self.sites, 60)}." if self.sites else "It was trained without tissues."
        raise InputError(f"The model does not know the site {text!r}. {known} Or leave the site out.", "site")

    @cached_property
    def unnamed_types(self) -> tuple[str, ...]:
        """Cancers that the model cannot name. Empty unless its classes are TCGA's tumour types."""
        return unnamed_types(self.classes)

    def predictions(
        self, profiles: Profiles, rows: np.ndarray | None = None, clinical: Sequence[Clinical] | None = None
    ) -> Iterator[Prediction]:
        """A prediction for each sample, or for those at `rows`. `clinical` has an entry for every sample."""
        rows = np.arange(len(profiles.samples)) if rows is None else np.asarray(rows)
        known = [self._understood(clinical[row]) if clinical else Clinical() for row in rows.tolist()]
        other_platform = profiles.unit.endswith("intensity") != self.card.unit.endswith("intensity")
        # Each step runs over several samples in turn, so that its arrays stay in the processor's cache.
        for start in range(0, len(rows), SAMPLES_AT_ONCE):
            part = slice(start, start + SAMPLES_AT_ONCE)
            placements = list(self.placements(profiles, rows[part]))
            selections = list(self.ensemble.select(placement.x for placement in placements))
            all_signs = self._sign_reader.read(profiles, rows[part])
            steps = zip(rows[part].tolist(), placements, selections, all_signs, known[part], strict=True)
            predictions = []
            for row, placement, selection, signs, details in steps:
                scores, organ = selection.scores.mean(axis=0), self.ensemble.normal_organ(selection)
                call = self._caller(scores, organ, placement, signs, details, other_platform=other_platform)
                sample = profiles.take([row])
                predictions.append(Prediction(sample.samples[0], call, details, sample, placement, selection))
            yield from predictions

    def placements(self, profiles: Profiles, rows: np.ndarray) -> Iterator[Placement]:
        """The features of the samples at `rows`, completed, and their places in the atlas."""
        self.normaliser.check_platform(profiles)
        found = self.normaliser.columns(profiles) >= 0
        if found.mean() < MIN_COVERAGE:
            raise InputError(too_few_genes(int(found.sum()), len(found)), kind="too_few_genes")
        for start in range(0, len(rows), SAMPLES_AT_ONCE):
            some = rows[start : start + SAMPLES_AT_ONCE]
            features = self.normaliser.transform(profiles, some, missing=np.nan)
            features[profiles.take(some).empty] = np.nan
            yield from map(self.atlas.place, features)

    def tissue_for(self, prediction: Prediction, label: str) -> str | None:
        """The organ that stands for a class in this sample, if the class is normal tissue of several."""
        return (self.ensemble.normal_organ(prediction.selection) or None) if is_normal(label) else None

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
        parts = self.ensemble.relevances(selection, self.contrast(target or prediction.call.likeliest))
        return np.bincount(selection.terms.ravel(), parts.ravel(), len(self.graph)) / len(self.ensemble)

    def term_number(self, term_id: str) -> int:
        if term_id not in self.graph.terms.index:
            raise InputError(f"The model's graph has no term {term_id!r}.")
        return int(self.graph.terms.index.get_loc(term_id))

    def _understood(self, clinical: Clinical) -> Clinical:
        return replace(clinical, site=self.find_site(clinical.site)) if clinical.site else clinical

    @cached_property
    def _caller(self) -> Caller:
        return Caller(self.card, self.atlas, self.leads)

    @cached_property
    def _sign_reader(self) -> SignReader:
        return SignReader(self.normaliser)
