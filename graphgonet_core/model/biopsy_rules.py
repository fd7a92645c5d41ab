"""The outcome of a call, for a model that was trained on mixtures and on other laboratories' shifts.

The atlas gives a second opinion, which knows how every type looks in every normal tissue.
"""

from collections.abc import Mapping

import numpy as np

from graphgonet_core.model import findings as outcomes
from graphgonet_core.model.atlas import HOST_SHARES, Atlas
from graphgonet_core.model.calibration import Calibration
from graphgonet_core.model.calls import Background
from graphgonet_core.model.class_names import is_normal
from graphgonet_core.model.findings import Findings, Outcome
from graphgonet_core.model.sites import expected_tissues

# Shares of the steady, well-expressed genes without a read.
FEW_READS, TOO_FEW_READS = 0.03, 0.25
MOST_HOST = 0.75  # of a tumour that speaks against a normal call; with more, every normal sample fits one
# Falls in the squared distance, summed over the coordinates, that a background must bring about: with the support
# of the site or the network; of the tumour's own organ; of any other.
EXPECTED_GAIN, OWN_ORGAN_GAIN, ANY_GAIN = 40, 70, 200
LEAST_BACKGROUND, MUCH_BACKGROUND = 0.2, 0.55
SHARE_SOFTNESS = 8  # the coordinates are not as independent as the distance takes them to be

NO_TISSUE = "The sample lacks the blood vessels or the macrophages that all tissue has."
SHALLOW = "Too few reads: many genes that every tissue expresses have none."


class BiopsyRules:
    def __init__(self, names: Mapping[str, str], atlas: Atlas, calibration: Calibration) -> None:
        self._names, self._atlas, self._limits = names, atlas, calibration
        self._label, self._tissue = atlas.groups["label"].to_numpy(), atlas.groups["tissue"].to_numpy()
        self._hosts = self._tissue[atlas.hosts]
        self._organs_with_tumours = set(np.delete(self._tissue, atlas.hosts))

    def judge(self, found: Findings) -> Outcome:
        distances = self._atlas.mixed_distances(found.placement)
        background = None if is_normal(found.label) else self._background(found, distances)
        if outcome := self._out_of_scope(found, distances):
            return outcome
        return (self._doubt(found, distances, background) or outcomes.CONFIDENT)._replace(
            background=background
        )

    def _out_of_scope(self, found: Findings, distances: np.ndarray) -> Outcome | None:
        limits, signs = self._limits, found.signs
        if signs.lost > TOO_FEW_READS:
            return Outcome("out_of_scope", "few_reads", SHALLOW)
        if found.placement.residual > 1.75 * limits.typical_residual:
            return outcomes.UNLIKE_ANY
        bloodless = signs.lacks_stroma or (signs.lacks_vessels and is_normal(found.label))
        if bloodless and found.label in limits.solid_tissues:
            reason = f"{NO_TISSUE} It looks like cultured cells, an organoid, sorted cells or blood."
            return Outcome("out_of_scope", "not_tissue", reason)
        distance = distances[self._label == found.label].min(initial=np.inf)
        unlikely = found.probability < 0.5 and distance > limits.typical_distance
        return outcomes.FAR if distance > 1.25 * limits.far_distance or unlikely else None

    def _doubt(self, found: Findings, distances: np.ndarray, background: Background | None) -> Outcome | None:
        limits, signs, label = self._limits, found.signs, found.label
        normal, own = is_normal(label), self._label == label
        if found.other_platform:
            return outcomes.OTHER_PLATFORM
        if signs.lost > FEW_READS:
            return Outcome("uncertain", "few_reads", SHALLOW)
        if signs.lacks_vessels and label in limits.solid_tissues:
            return Outcome(
                "uncertain", "not_tissue", f"{NO_TISSUE} It may be cells from a fluid, or a poor library."
            )
        if found.lead:
            return outcomes.UNKNOWN_TYPE
        distance = distances[own].min()
        residual = found.placement.residual
        blurred = residual > 1.1 * limits.clean_residual
        # Whatever blurs a sample can hide a tumour, so a normal call is allowed less of it.
        typical = distance <= limits.typical_distance and residual <= 1.15 * limits.typical_residual
        typical = typical and not (normal and blurred)
        sure = found.probability >= max(limits.confident_probability, limits.confident_normal * normal)
        rivals = distances[:, :, HOST_SHARES[: distances.shape[2]] <= MOST_HOST] if normal else distances
        nearest = np.where(own, np.inf, rivals.min(axis=(1, 2)))
        rival = self._label[nearest.argmin()] if nearest.min() < distance else None
        if typical and sure and not rival:
            if normal and found.organ and found.organ not in self._organs_with_tumours:
                return outcomes.only_class_of(found.organ, "normal tissue")
            return None
        if background and background.fraction >= MUCH_BACKGROUND:
            reason = f"Most of the sample is normal {background.tissue}, which leaves little tumour to go by."
            return Outcome("uncertain", "background", reason, rival)
        if normal and rival:
            reason = (
                f"The profile also fits a small amount of tumour ({self._names[rival]}) in normal tissue."
            )
            return Outcome("uncertain", "background", reason, rival)
        if signs.not_poly_a and (not typical or blurred):
            reason = (
                "The sample has the marks of fixation, or of a capture or total RNA library, which blur it."
            )
            return Outcome("uncertain", "preparation", reason, rival)
        if not typical:
            return outcomes.atypical(self._names[label])
        return outcomes.nearer_to(rival, self._names[rival]) if rival and sure else outcomes.CLOSE_CALL

    def _background(self, found: Findings, distances: np.ndarray) -> Background | None:
        """The normal tissue that best accounts for what the tumour type does not. The site's own comes first."""
        own = self._label == found.label
        if not len(self._hosts) or not own.any():
            return None
        squares = distances[own].min(axis=0) ** 2 * len(found.placement.point)  # hosts x shares
        gains = squares[:, 0] - squares.min(axis=1)
        at_site = np.isin(self._hosts, expected_tissues(found.site) if found.site else ())
        best = int(gains.argmax())
        if (expected := gains * at_site).max() >= max(EXPECTED_GAIN, gains[best] / 2):
            best = int(expected.argmax())
        tissue = self._hosts[best]
        needed = OWN_ORGAN_GAIN if tissue in self._tissue[own] else ANY_GAIN
        needed = EXPECTED_GAIN if at_site[best] or tissue == found.organ else needed
        likelihoods = np.exp((squares[best].min() - squares[best]) / SHARE_SOFTNESS)
        fraction = float(likelihoods @ HOST_SHARES / likelihoods.sum())
        if gains[best] < needed or fraction < LEAST_BACKGROUND:
            return None
        return Background(tissue or "normal tissue", round(fraction, 2))
