from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, balanced_accuracy_score
from sklearn.svm import SVC

from graphgonet_core.experiments.baselines import baseline_calls
from graphgonet_core.experiments.plan import METHODS, STUDIES, Run, plan
from graphgonet_core.experiments.trial import network_calls, score_run, subsample
from graphgonet_core.network.ensemble import Ensemble, rounded
from graphgonet_core.network.fitting import Trainer


def test_the_plan_has_each_run_once_and_no_size_beyond_the_cohort():
    runs = plan(STUDIES, METHODS, seeds=10, samples=200)
    assert len(set(runs)) == len(runs) == 10 * 11 + (6 * 10 + 3) * 2 - 10
    assert {run.size for run in runs} == {50, 0}
    assert {run.seed for run in runs if run.method == "mlp"} == {0, 1, 2}


@given(size=st.integers(12, 60), seed=st.integers(0, 20))
def test_a_draw_has_its_size_and_every_class_and_keeps_validation_apart(prepared, size, seed):
    data = replace(prepared[0], features=np.arange(len(prepared[0].labels)))
    some = subsample(data, size, seed)
    held_out = some.held_out(seed)
    assert ((~held_out).sum(), held_out.sum(), len(set(some.features))) == (size, size // 4, size + size // 4)
    assert np.array_equal(data.held_out(seed)[some.features], held_out)
    expected = size * np.bincount(data.labels[~data.held_out(seed)]) / (~data.held_out(seed)).sum()
    assert abs(np.bincount(some.labels[~held_out]) - expected).max() < 2
    assert set(some.labels[~held_out]) == {0, 1, 2}
    assert set(some.features) != set(subsample(data, size, seed + 5).features)


@pytest.mark.parametrize(
    ("method", "literal"),
    [("svm", SVC(kernel="linear", C=1)), ("logistic", LogisticRegression(max_iter=5000))],
)
def test_the_cheap_linear_baselines_are_the_usual_ones(prepared, method, literal):
    data, probes = prepared[0], np.random.default_rng(0).normal(0, 2, (500, 600)).astype(np.float32)
    rows = ~data.held_out(1)
    expected = literal.fit(data.features[rows], data.labels[rows]).predict(probes)
    assert len(set(expected)) == 3
    assert np.mean(baseline_calls(method, data, 1, probes) == expected) >= 0.99


@pytest.mark.parametrize("method", ["logistic", "svm", "mlp", "forest", "tree"])
def test_a_baseline_learns_and_is_scored_as_scikit_learn_would(prepared, method):
    data, test, truth = prepared
    calls, row = (
        baseline_calls(method, subsample(data, 50, 2), 2, test),
        score_run(Run(method, 2, 50), *prepared, 0),
    )
    assert row["accuracy"] == pytest.approx(accuracy_score(truth, calls))
    assert row["balanced_accuracy"] == pytest.approx(balanced_accuracy_score(truth, calls))
    assert row["accuracy"] > 0.7 and row["samples"] == 50


@pytest.mark.parametrize("classes", [2, 3])
def test_a_lone_network_calls_as_an_ensemble_of_that_member_does(prepared, classes):
    data = replace(prepared[0], labels=prepared[0].labels.clip(max=classes - 1), classes=classes)
    run = Run("default", 3, ratio=0.2)
    (member,) = Trainer(data, run.recipe, [3], seed=7).fit()
    ensemble = Ensemble.of(data.graph, [rounded(data.graph, member.parameters)], run.recipe)
    expected = [selection.scores.argmax() for selection in ensemble.select(data.features)]
    assert len(set(expected)) == classes
    assert np.mean(network_calls(run, data, data.features, 7) == expected) > 0.97
