import numpy as np
import pandas as pd
import pytest

from graphgonet_core.model.atlas import Atlas, Placement
from graphgonet_core.model.calibration import CONFIDENT_ERROR, Calibration, softmax
from graphgonet_core.model.caller import Caller
from graphgonet_core.model.card import Card
from graphgonet_core.model.clinical import Clinical
from graphgonet_core.model.performance import Performance
from graphgonet_core.model.signs import Signs

CENTRES = 2 * np.eye(4)


def call_for(probabilities, distances, residual):
    """Tumours a and b of tissues x and y, and normal samples of x and z."""
    groups = pd.DataFrame({"label": list("abnn"), "tissue": list("xyxz"), "alone": [False] * 3 + [True]})
    names, atlas = dict(zip("abn", "ABN", strict=True)), Atlas({"centres": CENTRES}, groups)
    placement = Placement(np.ones(4), np.ones(4, bool), np.zeros(4), np.array(distances), residual)
    card = Card.model_construct(class_names=names, calibration=Calibration(1, 0.95, 1, 2, 1))
    return Caller(card, atlas, None)(np.log(probabilities), "", placement, Signs(), Clinical())


def test_calibration_finds_the_true_temperature_and_keeps_confident_errors_rare():
    rng = np.random.default_rng(0)
    scores = rng.normal(0, 12, (20_000, 4))
    labels = (scores / 2 + rng.gumbel(size=scores.shape)).argmax(axis=1)
    fitted = Calibration.fit(scores[::2], labels[::2], np.ones(10_000), np.ones(10_000))
    assert fitted.temperature == pytest.approx(2, rel=0.1)
    sure = softmax(scores[1::2], fitted.temperature).max(axis=1) >= fitted.confident_probability
    risks = np.sort(1 - softmax(scores, 2).max(axis=1))
    attainable = (np.cumsum(risks) <= CONFIDENT_ERROR * np.arange(1, len(risks) + 1)).mean()
    assert sure.mean() == pytest.approx(attainable, rel=0.1)
    assert (scores.argmax(axis=1) == labels)[1::2][sure].mean() >= 0.99


def test_a_model_that_guesses_is_never_sure():
    rng = np.random.default_rng(0)
    scores = rng.normal(0, 5, (100, 1)) * [-1, 1]
    fitted = Calibration.fit(scores, rng.integers(2, size=100), np.ones(100), np.ones(100))
    assert softmax(scores, fitted.temperature).max() < fitted.confident_probability


@pytest.mark.parametrize(
    ("probabilities", "distances", "residual", "status", "candidates"),
    [
        ([0.98, 0.01, 0.01], [0.9, 3, 3, 3], 1, "confident", "a"),
        ([0.9, 0.098, 0.002], [0.9, 3, 3, 3], 1, "uncertain", "ab"),
        ([0.4, 0.35, 0.25], [0.9, 3, 3, 3], 1, "uncertain", "abn"),
        ([0.4, 0.35, 0.25], [1.1, 3, 3, 3], 1, "out_of_scope", ""),  # neither typical nor likely
        ([0.998, 0.001, 0.001], [0.9, 0.8, 3, 3], 1, "uncertain", "ab"),  # nearer to b
        ([0.998, 0.001, 0.001], [2.5, 3, 3, 3], 1, "uncertain", "a"),  # sure, so allowed to be far
        ([0.9, 0.05, 0.05], [2.5, 3, 3, 3], 1, "out_of_scope", ""),
        ([0.001, 0.001, 0.998], [3, 3, 2.5, 3], 1, "out_of_scope", ""),  # but not in a catch-all class
        ([0.001, 0.001, 0.998], [3, 3, 0.9, 3], 1, "confident", "n"),
        ([0.001, 0.001, 0.998], [3, 3, 3, 0.9], 1, "uncertain", "n"),  # no tumour of that tissue is known
        ([0.001, 0.001, 0.998], [3, 3, 3, 1.1], 1, "out_of_scope", ""),
        ([0.998, 0.001, 0.001], [0.9, 3, 3, 3], 1.3, "uncertain", "a"),
        ([0.998, 0.001, 0.001], [0.9, 3, 3, 3], 1.7, "out_of_scope", ""),
    ],
)
def test_the_three_outcomes(probabilities, distances, residual, status, candidates):
    call = call_for(probabilities, distances, residual)
    assert (call.status, call.candidates) == (status, tuple(candidates))
    assert call.label == (candidates[:1] or None)


@pytest.mark.parametrize(
    ("probabilities", "towards", "share", "candidates"),
    [
        ([0.001, 0.001, 0.998], 0, 0.2, "n"),
        ([0.001, 0.001, 0.998], 0, 0.3, "na"),
        ([0.001, 0.001, 0.998], 1, 0.3, "n"),  # b is of another tissue
        ([0.998, 0.001, 0.001], 0, 0.7, "a"),  # every tumour holds some normal tissue
    ],
)
def test_normal_tissue_mixed_with_its_tumour_is_not_confidently_normal(
    probabilities, towards, share, candidates
):
    point = (1 - share) * CENTRES[2] + share * CENTRES[towards]
    call = call_for(probabilities, np.linalg.norm(point - CENTRES, axis=1), 1)
    assert call.candidates == tuple(candidates)
    assert call.status == ("confident" if len(candidates) == 1 else "uncertain")


def test_performance_by_hand():
    rows = [
        ("a", "a", "confident", 1.0),
        ("a", "a", "confident", 1.0),
        ("a", "b", "uncertain", 0.7),
        ("b", "b", "out_of_scope", 0.7),
        ("new", "a", "uncertain", 0.5),
    ]
    result = Performance(
        pd.DataFrame(rows, columns=["label", "predicted", "status", "probability"]), ("a", "b", "c")
    )
    assert (result.accuracy, result.balanced_accuracy, result.calibration_error) == pytest.approx(
        (0.75, 5 / 6, 0.1)
    )
    summary = result.summary()
    assert summary["by_class"]["b"]["precision"] == 0.5 and summary["by_class"]["c"]["recall"] is None
    assert summary["outcomes"]["confident"] == {"samples": 2, "right": 2, "share": 0.5, "accuracy": 1}
    assert summary["unseen"] == {"new": {"confident": 0, "uncertain": 1, "out_of_scope": 0}}
