"""The limits of trust, and how validation patients set them."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

CONFIDENT_ERROR = 0.0075  # on validation patients, to leave room under 1% on new ones
BIOPSY_ERROR = 0.015  # where half of the weight is on other laboratories' samples, to leave room under 2%
LOWEST_CONFIDENT = 0.95


@dataclass(frozen=True)
class Calibration:
    """Limits set on validation patients, each scored by members and an atlas that had not seen them."""

    temperature: float
    confident_probability: float
    typical_distance: float
    far_distance: float
    typical_residual: float
    # The rest is for a model that was trained on mixtures or on laboratories' shifts.
    for_biopsies: bool = False
    clean_residual: float = 0.0  # the 99th centile among samples of the laboratories that it learnt from
    confident_normal: float = LOWEST_CONFIDENT  # the probability that diluted tumours hardly ever reach
    detection_limits: dict[str, float] = field(default_factory=dict)  # by organ
    solid_tissues: tuple[str, ...] = ()  # the labels whose samples have blood vessels

    @classmethod
    def fit(
        cls,
        scores: np.ndarray,
        labels: np.ndarray,
        distances: np.ndarray,
        residuals: np.ndarray,
        weights: np.ndarray | None = None,
        *,
        for_biopsies: bool = False,
    ) -> Self:
        """`distances` are to the nearest group of each patient's likeliest class."""
        weights = np.ones(len(labels)) if weights is None else weights
        # Among other laboratories' samples a few are broken, and would set the 99th centile of the residuals.
        error, usual = (BIOPSY_ERROR, 0.96) if for_biopsies else (CONFIDENT_ERROR, 0.99)
        # Platt's targets: a small cohort without errors must not give certainty.
        doubt = 1 / (len(labels) + 2)
        targets = (np.eye(scores.shape[1])[labels] * (1 - doubt) + doubt / scores.shape[1]) * weights[:, None]
        temperatures = np.geomspace(0.05, 50, 200)
        losses = [-(targets * np.log(softmax(scores, t) + 1e-300)).sum() for t in temperatures]
        temperature = float(temperatures[np.argmin(losses)])
        top, right = softmax(scores, temperature).max(axis=1), scores.argmax(axis=1) == labels
        known = np.isfinite(distances)
        typical, far = (_centile(distances[known], weights[known], share) for share in (0.96, 0.995))
        # The lowest probability down to which both the errors seen and those expected stay rare.
        order = np.argsort(-top)
        order = order[distances[order] <= typical]
        seen, expected = (np.cumsum(weights[order] * wrong[order]) for wrong in (~right, 1 - top))
        rare = np.maximum(seen, expected) <= max(error, doubt) * np.cumsum(weights[order])
        confident = max(LOWEST_CONFIDENT, float(top[order][rare].min(initial=0.999)))
        return cls(temperature, confident, typical, far, _centile(residuals, weights, usual), for_biopsies)


def softmax(scores: np.ndarray, temperature: float) -> np.ndarray:
    """Probabilities along the last axis. Two classes' scores are a sigmoid's -z and z, so they are halved."""
    scaled = scores / temperature / (2 if scores.shape[-1] == 2 else 1)
    odds = np.exp(scaled - scaled.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def _centile(values: np.ndarray, weights: np.ndarray, share: float) -> float:
    return float(np.quantile(values, share, weights=weights, method="inverted_cdf")) if len(values) else 0.0
