"""From a sample's scores to its call: the rules of the model's kind, then those that hold for every model."""

import numpy as np

from graphgonet_core.io.sources import listing
from graphgonet_core.model import sites
from graphgonet_core.model.atlas import Atlas, Placement
from graphgonet_core.model.biopsy_rules import BiopsyRules
from graphgonet_core.model.calibration import softmax
from graphgonet_core.model.calls import MAX_PROBABILITY, Call
from graphgonet_core.model.card import Card
from graphgonet_core.model.class_names import are_tcga_codes, is_normal
from graphgonet_core.model.clinical import Clinical
from graphgonet_core.model.cohort_rules import CohortRules
from graphgonet_core.model.families import RULED_OUT, family_of
from graphgonet_core.model.findings import UNKNOWN_TYPE, Findings, Outcome
from graphgonet_core.model.leads import Leads
from graphgonet_core.model.signs import Signs

MIN_COVERAGE = 0.5  # of the model's genes; benchmarks/trust.py measures accuracy against it
CANDIDATE_PROBABILITY = 0.005
# With these there is no profile to speak of, so nothing is read from it.
_UNREADABLE = ("empty", "few_genes", "few_reads", "not_tissue")


class Caller:
    def __init__(self, card: Card, atlas: Atlas, leads: Leads | None) -> None:
        self._card, self._leads, self._classes = card, leads, list(card.class_names)
        rules = BiopsyRules if card.calibration.for_biopsies else CohortRules
        self._rules = rules(card.class_names, atlas, card.calibration)
        self._homes = atlas.groups.groupby("label")["tissue"].agg(list).to_dict()
        self._tumour_types = are_tcga_codes(self._classes)

    def __call__(
        self,
        scores: np.ndarray,
        organ: str,
        placement: Placement,
        signs: Signs,
        clinical: Clinical,
        *,
        other_platform: bool = False,
    ) -> Call:
        """`organ` is that of the normal tissue that the network scores highest."""
        limits = self._card.calibration
        ruled_out = RULED_OUT[clinical.sex if self._tumour_types else None]
        possible = np.array([label.upper() not in ruled_out for label in self._classes])
        possible |= not possible.any()
        probabilities = softmax(np.where(possible, scores, -np.inf), limits.temperature)
        order = np.argsort(-probabilities, kind="stable")
        remaining = np.clip((probabilities >= CANDIDATE_PROBABILITY).sum(), 1, 5)
        candidates = [self._classes[number] for number in order[:remaining]]
        label = candidates[0]
        lead = self._leads.lead(placement.x, ruled_out) if self._leads else None
        found = Findings(
            label, probabilities.max(), organ, placement, signs, lead, clinical.site, other_platform
        )
        swapped = bool(clinical.sex and signs.sex and clinical.sex != signs.sex)

        outcome = _too_little(placement) or self._rules.judge(found)
        if outcome.status != "out_of_scope" and not possible[scores.argmax()]:
            name = self._card.class_names[self._classes[scores.argmax()]]
            reason = f"The profile is most like a type that the patient's sex rules out ({name})."
            outcome = outcome._replace(status="uncertain", cause="sex", reason=reason)
        elif outcome.status == "confident" and (doubt := self._last_doubt(found, swapped)):
            outcome = doubt._replace(background=outcome.background)

        if outcome.rival and outcome.rival.upper() not in ruled_out:
            candidates.append(outcome.rival)
        kept = {"confident": candidates[:1], "uncertain": candidates, "out_of_scope": []}[outcome.status]
        by_class = dict(zip(self._classes, _capped(probabilities, possible).tolist(), strict=True))
        normal, readable = bool(kept) and is_normal(label), outcome.cause not in _UNREADABLE
        # A leukaemia is blood, so that a sample is no solid tissue does not speak against that lead.
        with_lead = readable or (outcome.cause == "not_tissue" and lead == "LAML")
        with_family = outcome.status == "uncertain" and self._tumour_types and not lead
        return Call(
            outcome.status,
            label if kept else None,
            by_class,
            tuple(dict.fromkeys(kept)),
            outcome.reason,
            outcome.cause,
            tissue=(organ or None) if normal else None,
            detection_limit=limits.detection_limits.get(organ) if normal else None,
            background=outcome.background,
            family=family_of(label, by_class) if with_family else None,
            resembles=lead if with_lead else None,
            expressed_sex=signs.sex if readable else None,
            possible_swap=swapped and readable,
        )

    def _last_doubt(self, found: Findings, swapped: bool) -> Outcome | None:
        """What keeps a call from being confident although the sample is a clear and typical case."""
        card, label, site = self._card, found.label, found.site
        if card.no_better_than_chance:
            return Outcome(
                "uncertain", "unvalidated", "In cross-validation the model was no better than chance."
            )
        if small := card.mistaken_small_classes.get(label):
            names = listing([card.class_names.get(other, other) for other in small])
            reason = f"The model had too few patients of {names} to tell that from this type."
            return Outcome("uncertain", "unvalidated", reason)
        if swapped:
            return Outcome("uncertain", "sex", "The sample's expression contradicts the patient's sex.")
        if found.lead:
            return UNKNOWN_TYPE
        if site and is_normal(label) and not sites.normal_fits(found.organ, site):
            reason = (
                f"The sample resembles normal {found.organ}, but was taken from the {site}. "
                "It may be a well-differentiated metastasis, or another patient's sample."
            )
            return Outcome("uncertain", "site", reason)
        if site and not is_normal(label) and sites.may_be_local(label, self._homes.get(label, ()), site):
            reason = f"This would be a metastasis, and a cancer that arises in the {site} can look the same."
            return Outcome("uncertain", "site", reason)
        return None


def too_few_genes(measured: int, needed: int) -> str:
    return (
        f"Only {measured:,} of the model's {needed:,} genes have a value, and a safe call needs "
        f"{int(np.ceil(needed * MIN_COVERAGE)):,}. Give the whole expression table, not a panel or a filtered list."
    )


def _too_little(placement: Placement) -> Outcome | None:
    measured, needed = int(placement.measured.sum()), len(placement.measured)
    if not measured:
        return Outcome("out_of_scope", "empty", "The sample is empty: it has no value for any gene.")
    if measured < MIN_COVERAGE * needed:
        return Outcome("out_of_scope", "few_genes", too_few_genes(measured, needed))
    return None


def _capped(probabilities: np.ndarray, possible: np.ndarray) -> np.ndarray:
    """With the excess over `MAX_PROBABILITY` shared among the other possible classes, in proportion."""
    top = probabilities.argmax()
    if probabilities[top] <= MAX_PROBABILITY:
        return probabilities
    others = np.maximum(probabilities, 1e-300) * possible
    others[top] = 0
    capped = others / max(others.sum(), 1e-300) * (1 - MAX_PROBABILITY)
    capped[top] = MAX_PROBABILITY
    return np.asarray(capped)
