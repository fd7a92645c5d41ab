import numpy as np
import pytest
from scipy.stats import binomtest

from graphgonet_core.validation.intervals import beats_chance, effective_size, interval


@pytest.mark.parametrize(("right", "total"), [(0, 7), (3, 10), (640, 657), (12, 12)])
def test_the_interval_is_scipys_exact_one(right, total):
    assert np.allclose(interval(right, total), binomtest(right, total).proportion_ci())


@pytest.mark.parametrize("sizes", [(4, 4), (90, 10), (50, 50), (60, 30, 5)])
def test_guessing_rarely_beats_chance_and_perfection_always_does(sizes):
    recalls = np.random.default_rng(0).binomial(sizes, 1 / len(sizes), (1000, len(sizes))) / sizes
    assert sum(beats_chance(guess, sizes) for guess in recalls.mean(axis=1)) <= 10
    assert beats_chance(1, sizes)


def test_studies_that_fail_as_wholes_count_as_few_and_steady_ones_as_their_patients():
    studies, weights = np.arange(200) // 20, np.ones(200)
    lucky, steady = studies < 8, np.random.default_rng(0).random(200) < 0.8
    assert beats_chance(0.8, [100, 100])
    assert not beats_chance(0.8, [100, 100], effective_size(lucky, weights, studies, 0.99))
    assert beats_chance(0.8, [100, 100], effective_size(steady, weights, studies, 0.99))
