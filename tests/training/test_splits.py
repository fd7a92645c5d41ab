import numpy as np
import pandas as pd
import pytest

from graphgonet_core.training.splits import deal_folds, split


def table_of(studies):
    """From {study: {label: patients}}."""
    rows = [
        (study, label) for study, sizes in studies.items() for label, n in sizes.items() for _ in range(n)
    ]
    return pd.DataFrame(rows, columns=["Study", "label"]).assign(patient=[f"P{i}" for i in range(len(rows))])


def whole_studies(table, seed=0):
    folds = pd.Series(deal_folds(table, seed))
    assert set(folds) == set(range(5)) and (folds.groupby(table["patient"]).nunique() == 1).all()
    assert (pd.crosstab(table["label"], folds, normalize="index") <= 0.5).all(axis=None)
    return {study for study, some in folds.groupby(table["Study"]) if some.nunique() == 1}


@pytest.mark.parametrize("seed", range(3))
def test_a_study_stays_whole_unless_it_is_a_classs_main_source(seed):
    studies = {
        "main": {"a": 60, "b": 60},
        "only c": {"c": 15, "a": 5},
        "": {"b": 10},
        **{f"small {number}": {"a": 8, "b": 4} for number in range(4)},
    }
    assert whole_studies(table_of(studies), seed) == {f"small {number}" for number in range(4)}


@pytest.mark.parametrize(("count", "whole"), [(1, 0), (2, 0), (3, 2), (4, 3), (5, 5), (9, 9)])
def test_no_fold_is_left_empty_by_few_studies(count, whole):
    assert len(whole_studies(table_of({f"S{n}": {"a": 10, "b": 10} for n in range(count)}))) == whole


def test_studies_that_share_a_patient_share_a_fold():
    table = table_of({f"S{n}": {"a": 5, "b": 5} for n in range(8)})
    table.loc[10, "patient"] = "P0"
    assert len(whole_studies(table)) == 8 and len(set(deal_folds(table, 0)[:20])) == 1


def test_without_a_test_fold_every_row_trains():
    rows, test = split(table_of({"": {"a": 10, "b": 10}}), 0, None)
    assert np.array_equal(rows, np.arange(20)) and len(test) == 0
