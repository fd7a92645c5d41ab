from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from graphgonet_core.figures.record import confusion_figure
from graphgonet_core.interpretation import record
from graphgonet_core.model.performance import Performance
from graphgonet_core.network.recipes import RECIPES

CALLS = pd.DataFrame(
    {"label": ["B", "B", "B", "rare"], "predicted": list("BTBB"), "probability": [1.0, 0.6, 0.7, 0.6]}
)


@pytest.mark.parametrize(("right", "samples"), [(0, 5), (3, 7), (90, 90)])
def test_intervals_match_scipy(right, samples):
    row = record.with_intervals(pd.DataFrame({"right": [right], "samples": [samples]})).iloc[0]
    assert (row.low, row.high) == pytest.approx(tuple(binomtest(right, samples).proportion_ci()))


def test_reliability_leaves_out_empty_ranges_and_unknown_classes():
    table = record.reliability(Performance(CALLS, ("B", "T")))
    assert table.index.tolist() == ["50–70%", "99–100%"]
    assert table[["probability", "samples", "right"]].round(2).to_numpy().tolist() == [
        [0.65, 2, 1],
        [1, 1, 1],
    ]


def test_confusions_have_the_true_class_as_their_row():
    _, numbers = confusion_figure(Performance(CALLS, ("B", "T")).confusion, {"B": "B", "T": "T"}).data
    assert list(zip(numbers.y, numbers.x, numbers.text, strict=True)) == [("B", "B", "2"), ("B", "T", "1")]


@pytest.mark.parametrize("width", [300, 350, 600, 850])
def test_a_matrix_of_many_classes_folds_to_its_width_and_loses_no_count(width):
    labels, rng = [f"C{number}" for number in range(40)], np.random.default_rng(0)
    counts = np.diag(rng.integers(0, 300, 40)) + rng.poisson(0.05, (40, 40))
    confusion = pd.DataFrame(counts, labels, labels)
    figure = confusion_figure(confusion, dict(zip(labels, labels, strict=True)), width=width)
    drawn = confusion * 0
    for numbers in figure.select_traces({"mode": "text"}):
        for true, called, text in zip(numbers.y, numbers.x, numbers.text, strict=True):
            drawn.at[true, called] += int(text)
    assert drawn.equals(confusion)
    assert all(22 * len(band.x) <= width - 120 for band in figure.select_traces({"type": "heatmap"}))


def test_confusions_in_words_name_the_tissue_where_a_class_has_several():
    calls = pd.DataFrame({"label": list("NNNTT?"), "predicted": list("TTNNTN"), "tissue": [*"aabccc"]})
    table = record.confusions(Performance(calls, ("N", "T")), {"N": "Normal", "T": "Tumour"})
    assert table["words"].tolist() == [
        "Normal was called Tumour in 2 of 3 (from a)",
        "Tumour was called Normal in 1 of 2",
    ]


def test_other_laboratories_count_an_out_of_scope_sample_as_not_right(leukaemia_model):
    assert record.other_laboratories(leukaemia_model) is None
    statuses = ["confident", "confident", "out_of_scope", "uncertain"]
    calls = pd.DataFrame({"label": "B", "predicted": list("BTBB"), "status": statuses, "study": list("xxxy")})
    text = record.other_laboratories(replace(leukaemia_model, other_studies=calls))
    for part in [
        "4 samples of 2 studies",
        "right in 2 (50%)",
        "confident in 2, and right in 1",
        "x, with 1 of 3",
    ]:
        assert part in text


def test_a_model_for_biopsies_states_its_detection_limits(leukaemia_model):
    calibration = replace(leukaemia_model.card.calibration, detection_limits={"liver": 0.2, "": 0.3})
    model = replace(
        leukaemia_model, card=leukaemia_model.card.model_copy(update={"calibration": calibration})
    )
    assert "less than 20% to 30%, by organ, of" in " ".join(record.limits(model))


def test_the_stopping_rule_is_the_recipes():
    recipe = replace(RECIPES["default"], epochs=30, annealing=0.5, narrowing=0.4, delta=-0.1, patience=5)
    assert record.stopping_rule(recipe).startswith("From epoch 15 on, a member is kept")
    assert "as it is after the last" in record.stopping_rule(replace(recipe, patience=None))
    assert "less than 0.1 above the lowest" in record.stopping_rule(recipe)
    assert "more than 0.001 below the lowest" in record.stopping_rule(RECIPES["paper"])


def test_limits_follow_from_the_model(leukaemia_model):
    groups = pd.DataFrame({"label": "B", "tissue": ["", "spleen", "blood"], "alone": [True, True, False]})
    model = replace(
        leukaemia_model,
        atlas=replace(leukaemia_model.atlas, groups=groups),
        reference=replace(leukaemia_model.reference, patients=CALLS),
        card=leukaemia_model.card.model_copy(update={"notes": ("A note.",)}),
    )
    text = " ".join(record.limits(model))
    for part in ["tissues: spleen, some rarer tissues.", "B (2 of 3)", "never tested on: T.", "A note."]:
        assert part in text
