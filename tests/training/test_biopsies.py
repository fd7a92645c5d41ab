"""Training on mixtures and laboratories' shifts, on a cohort with planted biology."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from graphgonet_core import Recipe, load_model, train
from graphgonet_core.network.augmentation import Augmentation
from graphgonet_core.network.contrasts import rises
from graphgonet_core.network.sampler import Sampler
from graphgonet_core.network.shifts import laboratory_shifts
from graphgonet_core.profiles import Cohort
from graphgonet_core.training.preparation import prepare
from tests.graphs import GENES, PLANTED, planted_cohort, profiles_of

RECIPE = Recipe(terms=8, epochs=20, min_steps=10)
RAISED = {"lung": [1, 1, 11, 11], "liver": [2, 2, 12, 12], "gland": [3, 3], "A": [5, 5], "B": [6, 6]}
GROUPS = [
    ("Normal", "Lung", 40, RAISED["lung"]),
    ("Normal", "liver", 40, RAISED["liver"]),
    ("Normal", "gland", 40, RAISED["gland"]),
    ("A", "lung", 80, [1, *RAISED["A"]]),
    ("B", "liver", 80, [2, *RAISED["B"]]),
]
SHIFTS = np.random.default_rng(1).normal(0, 0.4, (4, len(GENES))) * [[0], [1], [1], [1]]


@pytest.fixture(scope="module")
def cohort():
    """Five eighths of every class come from the first study, and an eighth from each of three others."""
    plain = planted_cohort(GROUPS)
    study = np.maximum(np.arange(len(plain.table)) % 8 - 4, 0)
    profiles = replace(plain.profiles, values=np.float32(plain.profiles.values * 2 ** SHIFTS[study]))
    return Cohort(profiles, plain.table.assign(study=[f"S{number}" for number in study]))


@pytest.fixture(scope="module")
def data(cohort):
    return prepare(cohort, np.arange(len(cohort.table)), PLANTED, RECIPE).data


@pytest.fixture(scope="module")
def model(cohort):
    return train(cohort, PLANTED, members=5, controls=0, recipe=RECIPE, device="cpu")


def reads(raised, seed):
    values = planted_cohort([("", "", 20, raised)], seed).profiles.values
    return 1e6 * values / values.sum(axis=1, keepdims=True)


def explained(model, values, **clinical):
    return model.explain(profiles_of(values, GENES), **clinical)


def test_a_tumour_in_another_organ_is_named_with_its_host_and_explained_by_itself(model):
    explanations = explained(model, 0.4 * reads([1, *RAISED["A"]], 7) + 0.6 * reads(RAISED["liver"], 8))
    assert {each.call.label for each in explanations} == {"A"}
    assert {each.call.background.tissue for each in explanations} == {"liver"}
    assert np.mean([each.call.background.fraction for each in explanations]) == pytest.approx(0.6, abs=0.1)
    assert {each.evidence.terms[0].id for each in explanations} == {"T5"}


def test_a_pure_tumour_has_no_background(model):
    calls = [each.call for each in explained(model, reads([1, *RAISED["A"]], 7))]
    assert {(call.label, call.background, call.tissue) for call in calls} == {("A", None, None)}
    assert np.mean([call.status == "confident" for call in calls]) > 0.8


def test_normal_tissue_is_named_by_its_organ_and_its_relevances_add_up(model):
    for each in explained(model, reads(RAISED["lung"], 7)):
        assert (each.call.label, each.call.tissue) == ("Normal", "lung")
        assert 0.1 <= each.call.detection_limit <= 0.4
        normal = model.classes.index("Normal")
        bias = model.ensemble.bias_of(each.selection)[:, normal].mean()
        assert model.term_relevances(each).sum() + bias == pytest.approx(
            each.selection.scores[:, normal].mean()
        )
    assert model.supported("Normal", "lung")[model.term_number("T11")]
    assert not model.supported("Normal", "liver")[model.term_number("T11")]


def test_a_diluted_tumour_is_never_confidently_normal(model):
    calls = [
        each.call
        for each in explained(model, 0.3 * reads([1, *RAISED["A"]], 7) + 0.7 * reads(RAISED["lung"], 8))
    ]
    assert {call.label for call in calls} == {"A"}


def test_an_organ_whose_tumours_are_unknown_is_never_confidently_normal(model):
    calls = [each.call for each in explained(model, reads(RAISED["gland"], 7))]
    assert {(call.status, call.tissue) for call in calls} == {("uncertain", "gland")}


def test_normal_tissue_from_another_site_is_doubted(model):
    at_home, away = (
        [e.call for e in explained(model, reads(RAISED["lung"], 7), site=site)]
        for site in ("Lung", "hepatic")
    )
    assert any(call.status == "confident" for call in at_home)
    assert {b.cause for a, b in zip(at_home, away, strict=True) if a.status == "confident"} == {"site"}


def test_the_track_record_is_from_studies_left_out_whole(model, tmp_path):
    assert set(model.other_studies["study"]) == {"S1", "S2", "S3"}
    call = next(e.call for e in explained(model, reads([1, *RAISED["A"]], 7)) if e.call.status == "confident")
    tumour_calls = model.other_studies.query("status == 'confident' and predicted != 'Normal'")
    record = model.track_record(call)
    assert (record.total, record.studies) == (len(tumour_calls), 3)
    model.save(tmp_path / "model")
    assert load_model(tmp_path / "model").summary() == model.summary()


def test_a_laboratorys_shift_is_measured_without_the_rows_left_out(data, cohort):
    rows = (cohort.table["study"] != "S3").to_numpy()
    found = laboratory_shifts(data, data.origins, rows)
    planted = SHIFTS[1:, pd.Index(GENES).get_indexer(data.graph.features)]
    correlations = np.corrcoef(found, planted)[: len(found), len(found) :]
    assert sorted(correlations.argmax(axis=1)) == [0, 1] and correlations.max(axis=1).min() > 0.9


def test_a_member_is_shown_nothing_of_its_own_fold(data):
    spoiled = replace(data, features=np.where(data.held_out(2)[:, None], np.float32(5), data.features))
    shown = [Sampler(each, RECIPE, 2, np.random.default_rng(0)).simulate(256) for each in (data, spoiled)]
    np.testing.assert_allclose(shown[0][0], shown[1][0], atol=1e-4)
    _, rows, hosts, shares = shown[0]
    assert data.normal[hosts[shares > 0]].all() and (hosts == rows)[shares == 0].all()


def test_a_tumours_neighbour_genes_are_those_that_only_its_organ_has(data):
    _, _, neighbours = rises(data, data.folds >= 0)
    assert set(data.graph.features[neighbours[0]]) >= set(GENES[132:144])
    assert not set(data.graph.features[neighbours[0]]) & set(GENES[60:72])
    assert not neighbours[2:].any()


def test_a_cohort_without_normals_or_studies_is_learnt_as_it_is():
    plain = planted_cohort([("a", "", 20, [1]), ("b", "", 20, [2])])
    assert Augmentation.fit(prepare(plain, np.arange(40), PLANTED, RECIPE).data) is None
