from dataclasses import replace

import numpy as np
import pytest

from graphgonet_core import InputError, read_profiles
from graphgonet_core.locations import EXAMPLES
from graphgonet_core.model.normaliser import Normaliser
from graphgonet_core.profiles import gene_table


@pytest.fixture(scope="module")
def breast():
    return read_profiles(EXAMPLES / "tcga_breast_examples.tsv.gz")


def test_depth_and_division_by_length_make_no_difference(breast):
    lengths = gene_table()["length"].reindex(breast.features)
    normaliser = Normaliser.fit(breast, features=breast.features[lengths.notna()])
    per_length = replace(breast, values=breast.values * 37 / lengths.to_numpy(np.float32))
    np.testing.assert_allclose(normaliser.transform(per_length), normaliser.transform(breast), atol=1e-3)


def test_only_the_given_rows_are_learned_from_and_a_sample_stands_alone(breast):
    rows = np.arange(6)
    normaliser = Normaliser.fit(breast, rows, damping=0)
    assert normaliser.table.equals(Normaliser.fit(breast.take(rows), damping=0).table)
    x = normaliser.transform(breast)
    assert abs(x[rows].mean(axis=0)).max() < 0.01 and np.median(x[rows].std(axis=0)) == pytest.approx(
        1, abs=1e-4
    )
    assert (normaliser.transform(breast.take([8])) == x[8]).all()


def test_missing_is_not_zero(breast):
    normaliser, values = Normaliser.fit(breast), breast.values.copy()
    actin = breast.features.get_loc("60")
    values[0, actin], values[1, actin] = np.nan, 0
    x = normaliser.transform(replace(breast, values=values))[:, normaliser.features.get_loc("60")]
    assert x[0] == 0 and x[1] < -5


@pytest.mark.parametrize(
    ("trained", "given", "message"),
    [
        ({}, {"kind": "probe"}, "another platform"),
        ({}, {"unit": "scaled"}, "standardised or scaled"),
        ({"unit": "scaled"}, {}, "trained on prescaled values"),
    ],
)
def test_values_of_another_kind_are_refused(breast, trained, given, message):
    with pytest.raises(InputError, match=message):
        Normaliser.fit(replace(breast, **trained)).transform(replace(breast, **given))


def test_prescaled_values_are_only_standardised(breast):
    values = np.random.default_rng(0).standard_normal(breast.values.shape, np.float32)
    scaled = replace(breast, unit="scaled", values=values)
    expected = (values - values.mean(axis=0)) / values.std(axis=0)
    np.testing.assert_allclose(Normaliser.fit(scaled, damping=0).transform(scaled), expected, atol=1e-4)
