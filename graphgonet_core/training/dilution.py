"""How little tumour a model finds, measured by diluting validation tumours with validation normals."""

from dataclasses import replace

import numpy as np
import pandas as pd

from graphgonet_core.model.calibration import Calibration, softmax
from graphgonet_core.network.augmentation import Mixer
from graphgonet_core.network.data import FOLDS, REFERENCE, TrainingSet
from graphgonet_core.network.ensemble import Ensemble

TUMOUR_SHARES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.7)
PAIRS = 8  # for each fold, organ and share
OWN_ORGAN = 0.5  # of the tumours, where the organ has any: they are the hardest to tell from it
MISSED = 0.1  # of the tumours, at the detection limit
GUARDED_SHARE, CONFIDENTLY_MISSED = 0.3, 0.005


def dilution_limits(data: TrainingSet, ensemble: Ensemble, limits: Calibration) -> Calibration:
    """`limits` with each organ's detection limit, and the probability that a confident normal call needs."""
    trials = pd.concat(_trials(data, ensemble, fold, limits.temperature) for fold in range(FOLDS))
    if trials.empty:
        return limits
    overall = _limit(trials)
    # An organ that is known from a reference profile alone was in training, so it would seem easier than it is.
    found = {
        organ: max(_limit(some), overall if some["reference"].all() else 0)
        for organ, some in trials.groupby("organ")
    }
    guarded = trials.loc[trials["share"] == GUARDED_SHARE, "probability"]
    confident = max(limits.confident_probability, float(guarded.quantile(1 - CONFIDENTLY_MISSED)))
    return replace(limits, detection_limits=found | {"": overall}, confident_normal=confident)


def _trials(data: TrainingSet, ensemble: Ensemble, fold: int, temperature: float) -> pd.DataFrame:
    """A row a mixture: `organ`, the tumour's `share`, whether it was `missed`, and normal tissue's `probability`."""
    assert data.origins
    rng, organs, totals = np.random.default_rng(fold), data.origins.organs, data.origins.log_totals
    members, normal_class = ensemble.subset(np.arange(fold, len(ensemble), FOLDS)), data.origins.normal_class
    tumours = np.flatnonzero(data.held_out(fold) & ~data.normal)
    shares, trials = np.repeat(TUMOUR_SHARES, PAIRS), []
    for organ in np.unique(organs[data.normal]) if len(tumours) else ():
        of_organ = data.normal & (organs == organ)
        reference = bool((data.folds[of_organ] == REFERENCE).all())
        if not len(normals := np.flatnonzero(of_organ & (data.held_out(fold) | reference))):
            continue
        own, rows = tumours[organs[tumours] == organ], rng.choice(tumours, len(shares))
        if len(own):
            rows = np.where(rng.random(len(rows)) < OWN_ORGAN, rng.choice(own, len(rows)), rows)
        hosts = rng.choice(normals, len(rows))
        both, pairs = np.concatenate([rows, hosts]), np.arange(len(rows))
        x = Mixer(data.features[both], totals[both], data.scale)(pairs, pairs + len(rows), 1 - shares)
        for share, selection in zip(shares, members.select(x), strict=True):
            probabilities = softmax(selection.scores.mean(axis=0), temperature)
            trials.append(
                (organ, reference, share, probabilities.argmax() == normal_class, probabilities[normal_class])
            )
    return pd.DataFrame(trials, columns=["organ", "reference", "share", "missed", "probability"])


def _limit(trials: pd.DataFrame) -> float:
    """The lowest share from which on nine tumours in ten are found, or 1."""
    missed = trials.groupby("share")["missed"].mean().astype(float)
    from_here_on = missed[::-1].cummax()[::-1]
    return float(min(from_here_on.index[from_here_on <= MISSED], default=1.0))
