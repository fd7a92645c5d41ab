import numpy as np
import pytest
from scipy.stats import binomtest

from graphgonet_core.validation.intervals import beats_chance, interval


@pytest.mark.parametrize(("right", "total"), [(0, 7), (3, 10), (640, 657), (12, 12)])
def test_the_interval_is_scipys_exact_one(right, total):
    assert np.allclose(interval(right, total), binomtest(right, total).proportion_ci())


@pytest.mark.parametrize("sizes", [(4, 4), (90, 10), (50, 50), (60, 30, 5)])
def test_guessing_rarely_beats_chance_and_perfection_always_does(sizes):
    recalls = np.random.default_rng(0).binomial(sizes, 1 / len(sizes), (1000, len(sizes))) / sizes
    assert sum(beats_chance(guess, sizes) for guess in recalls.mean(axis=1)) <= 10
    assert beats_chance(1, sizes)
