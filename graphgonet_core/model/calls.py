"""From scores and a sample's place in the cohort to a call, and how far to trust it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from graphgonet_core.model.atlas import Atlas, Placement
from graphgonet_core.model.clinical import Sex

Status = Literal["confident", "uncertain", "out_of_scope"]
STATUSES: tuple[Status, ...] = ("confident", "uncertain", "out_of_scope")

MIN_COVERAGE = 0.5  # of the model's genes; benchmarks/trust.py measures accuracy against it
CONFIDENT_ERROR = 0.0075  # on validation patients, to leave room under 1% on new ones
# Of the way to another class of the same tissue. On validation patients, 3% of confident normals lie further.
MAX_DRIFT = 0.25
CANDIDATE_PROBABILITY = 0.005  # among many classes, label smoothing alone gives each a little less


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
]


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
    probabilities: Mapping[str, float]
    candidates: tuple[str, ...]
    reason: str
    cause: Cause = "clear"  # the reason, for programs
    tissue: str | None = None  # the organ of a normal call
    detection_limit: float | None = (
        None  # of a normal call: a tumour under this share of the sample is missed
    )
    background: Background | None = None
    family: Family | None = None  # where the type is uncertain and its family is not
    resembles: str | None = None  # the TCGA code of the nearest reference profile, where that is a lead
    expressed_sex: Sex | None = None  # from XIST and the Y chromosome's genes, where they are clear
    possible_swap: bool = False  # the expression contradicts the sex that was given

    @property
    def likeliest(self) -> str:
        return max(self.probabilities, key=self.probabilities.__getitem__)


@dataclass(frozen=True)
class Calibration:
    """Limits set on validation patients, each scored by members and an atlas that had not seen them."""

    temperature: float
    confident_probability: float
    typical_distance: float
    far_distance: float
    typical_residual: float

    @classmethod
    def fit(
        cls, scores: np.ndarray, labels: np.ndarray, distances: np.ndarray, residuals: np.ndarray
    ) -> Self:
        """`distances` are to the nearest group of each patient's likeliest class."""
        # Platt's targets: a small cohort without errors must not give certainty.
        doubt = 1 / (len(labels) + 2)
        targets = np.eye(scores.shape[1])[labels] * (1 - doubt) + doubt / scores.shape[1]
        temperatures = np.geomspace(0.05, 50, 200)
        losses = [-(targets * np.log(softmax(scores, t) + 1e-300)).sum() for t in temperatures]
        temperature = float(temperatures[np.argmin(losses)])
        top, right = softmax(scores, temperature).max(axis=1), scores.argmax(axis=1) == labels
        known = distances[np.isfinite(distances)]
        typical, far = np.quantile(known, [0.96, 0.995]) if len(known) else (0.0, 0.0)
        # The lowest probability down to which both the errors seen and those expected stay rare.
        order = np.argsort(-top)[(distances <= typical)[np.argsort(-top)]]
        errors = np.maximum(np.cumsum(~right[order]), np.cumsum(1 - top[order]))
        allowed = top[order][errors <= np.maximum(CONFIDENT_ERROR, doubt) * np.arange(1, len(order) + 1)]
        confident = max(0.95, allowed.min(initial=0.999))
        return cls(
            temperature, float(confident), float(typical), float(far), float(np.quantile(residuals, 0.99))
        )


def softmax(scores: np.ndarray, temperature: float) -> np.ndarray:
    """Probabilities along the last axis. Two classes' scores are a sigmoid's -z and z, so they are halved."""
    scaled = scores / temperature / (2 if scores.shape[-1] == 2 else 1)
    odds = np.exp(scaled - scaled.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


class Caller:
    """The rules that decide between the three outcomes."""

    def __init__(self, names: Mapping[str, str], atlas: Atlas, calibration: Calibration) -> None:
        self._names, self._classes, self._limits = names, list(names), calibration
        self._label, self._tissue, self._alone = (
            atlas.groups[name].to_numpy() for name in ("label", "tissue", "alone")
        )
        self._atlas = atlas

    def __call__(self, scores: np.ndarray, placement: Placement, *, other_platform: bool = False) -> Call:
        probabilities = softmax(scores, self._limits.temperature)
        order = np.argsort(-probabilities, kind="stable")
        remaining = np.clip((probabilities >= CANDIDATE_PROBABILITY).sum(), 1, 5)
        candidates = [self._classes[number] for number in order[:remaining]]
        status, reason, also = self._judge(candidates[0], probabilities.max(), placement, other_platform)
        kept = {"confident": candidates[:1], "uncertain": [*candidates, *also], "out_of_scope": []}[status]
        by_class = dict(zip(self._classes, probabilities.tolist(), strict=True))
        return Call(status, kept[0] if kept else None, by_class, tuple(dict.fromkeys(kept)), reason)

    def _judge(
        self, label: str, probability: float, placement: Placement, other_platform: bool
    ) -> tuple[Status, str, Sequence[str]]:
        limits, name, coverage = self._limits, self._names[label], placement.measured.mean()
        if coverage < MIN_COVERAGE:
            return "out_of_scope", too_few_genes(coverage), ()
        if placement.residual > 1.6 * limits.typical_residual:
            reason = "The profile as a whole is unlike the samples that the model was trained on."
            return "out_of_scope", f"{reason} Check the platform, the gene ids and the sample's quality.", ()
        own = np.where(self._label == label, placement.distances, np.inf)
        distance, group, nearest = own.min(), int(own.argmin()), placement.distances.argmin()
        typical, sure = distance <= limits.typical_distance, probability >= limits.confident_probability
        if self._alone[group] and self._label[group] == label:
            reason = (
                f"The sample resembles {self._tissue[group] or 'a rare'} tissue, from which the model has seen "
                f"only one class ({name}). It cannot rule out anything else there, such as a tumour."
            )
            return "uncertain" if typical else "out_of_scope", reason, ()
        # Another laboratory also adds distance. A sure call is allowed some, unless its class is a catch-all
        # for several tissues, which is where an unknown tumour would land.
        catch_all = np.isfinite(own).sum() > 1
        far = distance > limits.far_distance * (1.5 if sure and not catch_all else 1)
        if far or (not typical and probability < 0.5):
            reason = "The sample is far from every class that the model knows."
            return "out_of_scope", f"{reason} It may be of another type, a mixture or a cell line.", ()
        if other_platform:
            return (
                "uncertain",
                "The values look as if they come from another kind of platform than the model's.",
                (),
            )
        if not typical or placement.residual > 1.25 * limits.typical_residual:
            reason = f"The sample is less like the model's own samples of this class ({name}) than most are."
            return (
                "uncertain",
                f"{reason} It may be a related type, or from a laboratory that works differently.",
                (),
            )
        if not sure:
            return "uncertain", "The evidence does not single out one class.", ()
        if (rival := self._label[nearest]) != label:
            return (
                "uncertain",
                f"The profile as a whole is nearer to another class ({self._names[rival]}).",
                [rival],
            )
        if catch_all and (rival := self._mixed_with(placement, group)):
            reason = f"The profile lies part of the way towards another class ({self._names[rival]})."
            reason += " It may be a mixture, such as a biopsy with few tumour cells."
            return "uncertain", reason, [rival]
        return "confident", "The evidence is clear, and the sample is typical of its class.", ()

    def _mixed_with(self, placement: Placement, group: int) -> str | None:
        """A tumour with few tumour cells looks like its tissue's normal samples, but for a drift towards its own."""
        rivals = (self._tissue == self._tissue[group]) & (self._label != self._label[group])
        drift = self._atlas.drift(placement, group) * rivals
        return self._label[drift.argmax()] if drift.max() > MAX_DRIFT else None


def too_few_genes(coverage: float) -> str:
    return (
        f"Only {coverage:.0%} of the model's genes have a value, and a safe call needs {MIN_COVERAGE:.0%}. "
        "Give the whole expression table, not a panel or a filtered list."
    )
