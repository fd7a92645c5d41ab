from dataclasses import replace

import pandas as pd
import pytest
from scipy.stats import binomtest

from graphgonet_core.figures.record import confusion_figure
from graphgonet_core.interpretation import record
from graphgonet_core.model.performance import Performance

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
