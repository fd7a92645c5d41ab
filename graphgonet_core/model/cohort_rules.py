"""The outcome of a call, for a model that learnt its samples as they were. It trusts what is like its cohort."""

from collections.abc import Mapping

import numpy as np

from graphgonet_core.model import findings as outcomes
from graphgonet_core.model.atlas import Atlas, Placement
from graphgonet_core.model.calibration import Calibration
from graphgonet_core.model.findings import Findings, Outcome

# Of the way to another class of the same tissue. On validation patients, 3% of confident normals lie further.
MAX_DRIFT = 0.25


class CohortRules:
    def __init__(self, names: Mapping[str, str], atlas: Atlas, calibration: Calibration) -> None:
        self._names, self._atlas, self._limits = names, atlas, calibration
        self._label, self._tissue, self._alone = (
            atlas.groups[name].to_numpy() for name in ("label", "tissue", "alone")
        )

    def judge(self, found: Findings) -> Outcome:
        limits, label, placement = self._limits, found.label, found.placement
        if placement.residual > 1.6 * limits.typical_residual:
            return outcomes.UNLIKE_ANY
        own = np.where(self._label == label, placement.distances, np.inf)
        distance, group = own.min(), int(own.argmin())
        typical, sure = distance <= limits.typical_distance, found.probability >= limits.confident_probability
        if self._alone[group] and self._label[group] == label:
            outcome = outcomes.only_class_of(self._tissue[group], self._names[label])
            return outcome if typical else outcome._replace(status="out_of_scope")
        # Another laboratory also adds distance. A sure call is allowed some, unless its class is a catch-all
        # for several tissues, which is where an unknown tumour would land.
        catch_all = np.isfinite(own).sum() > 1
        far = distance > limits.far_distance * (1.5 if sure and not catch_all else 1)
        if far or (not typical and found.probability < 0.5):
            return outcomes.FAR
        if found.other_platform:
            return outcomes.OTHER_PLATFORM
        if not typical or placement.residual > 1.25 * limits.typical_residual:
            return outcomes.atypical(self._names[label])
        if not sure:
            return outcomes.CLOSE_CALL
        if (nearest := self._label[placement.distances.argmin()]) != label:
            return outcomes.nearer_to(nearest, self._names[nearest])
        if catch_all and (rival := self._mixed_with(placement, group)):
            reason = (
                f"The profile lies part of the way towards another type ({self._names[rival]}). "
                "It may be a mixture, such as a biopsy with few tumour cells."
            )
            return Outcome("uncertain", "background", reason, rival)
        return outcomes.CONFIDENT

    def _mixed_with(self, placement: Placement, group: int) -> str | None:
        """A tumour with few tumour cells looks like its tissue's normal samples, but for a drift towards its own."""
        rivals = (self._tissue == self._tissue[group]) & (self._label != self._label[group])
        drift = self._atlas.drift(placement, group) * rivals
        return self._label[drift.argmax()] if drift.max() > MAX_DRIFT else None
