import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from graphgonet_core.validation.logistic import logistic_calls


def test_on_a_small_cohort_it_is_the_regression_on_all_genes():
    rng = np.random.default_rng(0)
    labels, folds = rng.integers(3, size=90), np.arange(90) % 5
    features = rng.normal(size=(90, 400)) + 0.25 * rng.normal(size=(3, 400))[labels] * (np.arange(400) < 150)
    plain = LogisticRegression(class_weight="balanced")
    expected = cross_val_predict(plain, features, labels, cv=PredefinedSplit(folds))
    assert 0.4 < (expected == labels).mean() < 0.95
    assert (logistic_calls(features, labels, folds) == expected).all()
