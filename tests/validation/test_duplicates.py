from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from graphgonet_core.profiles import Cohort
from graphgonet_core.validation.duplicates import find_duplicates, join_duplicates
from tests.graphs import planted_cohort, with_copies


def test_distinct_patients_of_one_disease_stay_apart(leukaemia):
    assert join_duplicates(leukaemia) == (leukaemia, [])


@pytest.mark.parametrize(("copies", "noise"), [(2, 0), (15, 0), (3, 0.05), (3, 0.18)])
def test_copies_are_found_at_any_depth_and_under_noise(leukaemia, copies, noise):
    cohort = with_copies(leukaemia.take(slice(0, 128, 4)), copies, noise)
    assert (
        find_duplicates(cohort.profiles, cohort.table["label"]).reshape(copies, 32) == np.arange(32)
    ).all()


def test_missing_values_do_not_hide_a_copy(leukaemia):
    cohort = with_copies(leukaemia.take(slice(20)), 2)
    cohort.profiles.values[20:, ::50] = np.nan
    assert len(set(find_duplicates(cohort.profiles, cohort.table["label"]))) == 20


def test_a_class_of_tight_replicates_is_not_one_patient():
    cohort = planted_cohort([("a", "", 6, range(10)), ("b", "", 6, range(10, 20))])
    logs = np.log2(cohort.profiles.values).reshape(2, 6, -1)
    tight = 2 ** (0.9 * logs.mean(axis=1, keepdims=True) + 0.1 * logs)
    profiles = replace(cohort.profiles, values=tight.reshape(12, -1))
    assert len(set(find_duplicates(profiles, cohort.table["label"]))) == 12


def test_copies_join_their_patients_and_only_the_notes_name_them(leukaemia):
    profiles = leukaemia.profiles.take([*range(20), 0])
    samples = [f"S{number}" for number in range(21)]
    table = pd.DataFrame({"sample": samples, "label": ["a"] * 20 + ["b"], "patient": [*samples[:20], "S7"]})
    joined, (caution,) = join_duplicates(Cohort(profiles, table))
    assert joined.table.loc[[0, 7, 20], "patient"].tolist() == ["S0"] * 3
    assert joined.table["patient"].nunique() == 19
    assert caution.kind == "duplicates" and "different labels" in caution and "S0" not in caution
    assert "S0 = S20" in joined.notes[-1]
    again, cautions = join_duplicates(joined)
    assert again.table.equals(joined.table) and again.notes == joined.notes and cautions == [caution]
