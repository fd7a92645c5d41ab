import numpy as np
import pandas as pd
import pytest

from graphgonet_core.figures.patient_map import patient_map_figure
from graphgonet_core.interpretation.own_cohort import with_own_samples
from graphgonet_core.interpretation.patient_map import patient_map
from graphgonet_core.training.splits import split


@pytest.fixture(scope="module")
def tested(leukaemia):
    return leukaemia.take(split(leukaemia.table, 0)[1])


@pytest.fixture(scope="module")
def explanations(leukaemia_model, tested):
    return leukaemia_model.explain(tested.profiles)


def test_the_test_patients_as_ones_own_give_the_models_own_figures(leukaemia_model, tested, explanations):
    renamed = tested.table.assign(label=tested.table["label"].replace({"B": "pre-B"}))
    own = with_own_samples(leukaemia_model, explanations, renamed, {"PRE-B": "B"})
    assert own.test.confusion.equals(leukaemia_model.test.confusion)
    assert own.reference.relevances.equals(leukaemia_model.reference.relevances)
    counts = ["label", "term", "positive", "negative"]
    selected = leukaemia_model.reference.frequencies.query("positive + negative > 0")
    assert np.array_equal(own.reference.frequencies[counts], selected[counts])
    assert "sample" not in leukaemia_model.reference.patients


def test_without_labels_calls_stand_for_classes_and_samples_out_of_scope_are_left_out(
    leukaemia_model, tested
):
    profiles = tested.profiles.take([0, 1, 2])
    profiles.values[1] = np.random.default_rng(0).permutation(profiles.values[1])
    patients = with_own_samples(leukaemia_model, leukaemia_model.explain(profiles)).reference.patients
    assert patients["position"].tolist() == [0, 2] and patients["label"].tolist() == ["B", "B"]


def test_a_test_patient_lands_on_their_own_point_whoever_comes_with_them(
    leukaemia_model, tested, explanations
):
    layout = patient_map(leukaemia_model)
    labels = tested.table.assign(label="<b>mine</b>")
    placed = layout.place(with_own_samples(leukaemia_model, explanations, labels).reference)
    spread = layout.patients[["x", "y"]].std().max()
    assert np.allclose(placed[["x", "y"]], layout.patients[["x", "y"]], atol=spread / 100)
    alone = layout.place(with_own_samples(leukaemia_model, explanations, labels[3:4]).reference)
    pd.testing.assert_frame_equal(alone, placed[3:4].reset_index(drop=True))
    figure = patient_map_figure(layout.patients, placed, leukaemia_model.card.class_names)
    assert sum(len(trace.x) for trace in figure.data[1:]) == (placed["status"] != "out_of_scope").sum()
    assert "&lt;b&gt;mine" in figure.data[1].hovertext[0]
