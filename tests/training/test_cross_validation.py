from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from graphgonet_core import RECIPES, InputError, Recipe, load_model, train
from graphgonet_core.training import pipeline
from graphgonet_core.training.batches import batch_genes
from graphgonet_core.training.checks import cautions
from tests.graphs import PLANTED, planted_cohort, with_copies

TWO = [("a", "", 40, [1]), ("b", "", 20, [2])]


def fit(cohort, **options):
    defaults = {"members": 2, "controls": 0, "recipe": Recipe(terms=3, epochs=10), "device": "cpu"}
    return train(cohort, PLANTED, **defaults | options)


def labelled(cohort, **columns):
    return replace(cohort, table=cohort.table.assign(**columns))


def test_every_training_patient_is_scored_even_with_two_members_and_the_record_is_saved(tmp_path):
    model = fit(labelled(planted_cohort(TWO), study=(np.arange(60) % 6).astype(str)))
    result = model.card.cross_validation
    assert len(model.ensemble) == 2 and set(model.curves["member"]) == {0, 1}
    assert (result.samples, result.accuracy, result.verdict) == (48, 1, "better than chance")
    assert result.interval == pytest.approx((0.025 ** (1 / 48), 1))
    assert result.baselines == pytest.approx({"commonest_class": 2 / 3, "logistic_regression": 1})
    assert sum(study.samples for study in result.studies.values()) == 48
    assert "6 of 6 studies left out whole" in result.sentence and not model.card.no_better_than_chance
    model.save(tmp_path / "model")
    saved = load_model(tmp_path / "model").summary()["cross_validation"]
    assert saved == result.model_dump(mode="json") and saved["verdict"] == "better than chance"


def test_three_copies_of_each_sample_under_random_labels_are_no_better_than_chance():
    noise = planted_cohort([("a", "", 25, []), ("b", "", 25, [])])
    model = fit(with_copies(noise, 3, noise=0.05))
    card = model.card
    assert "confident" not in set(model.predict(noise.profiles)["status"])
    assert card.no_better_than_chance and card.cross_validation.patients == 40
    assert card.cross_validation.sentence.startswith("The model is no better than chance.")
    assert "150 samples are duplicates or near-duplicates of 50 profiles" in card.notes[0]


@pytest.mark.parametrize("recipe", [Recipe(terms=3), replace(RECIPES["paper"], truncate=False, min_steps=3)])
def test_a_folds_labels_have_no_say_in_its_scores(monkeypatch, recipe):
    prepare, score, scores = pipeline.prepare, pipeline.out_of_fold_scores, []

    def recorded(data, ensemble):
        result = score(data, ensemble)
        scores.append(result[0][data.folds == 0])
        return result

    def with_first_fold_flipped(*arguments, **options):
        data, *others = prepare(*arguments, **options)
        return replace(data, labels=np.where(data.folds == 0, 1 - data.labels, data.labels)), *others

    monkeypatch.setattr(pipeline, "out_of_fold_scores", recorded)
    fit(planted_cohort(TWO), recipe=replace(recipe, epochs=10))
    monkeypatch.setattr(pipeline, "prepare", with_first_fold_flipped)
    fit(planted_cohort(TWO), recipe=replace(recipe, epochs=10))
    assert np.array_equal(*scores)


def test_a_gene_is_not_dropped_for_what_it_does_in_one_fold():
    folds, batches = np.arange(200) % 5, pd.Series(np.arange(200) % 2)
    logs = np.random.default_rng(0).normal(0, 0.1, (200, 2))
    logs[batches == 1, 0] += 3
    logs[(batches == 1) & (folds == 0), 1] += 20
    assert batch_genes(logs, pd.Series([0] * 200), batches, folds).tolist() == [True, False]


def test_the_neighbour_of_a_class_that_was_left_out_is_named_and_never_confident():
    model = fit(planted_cohort([*TWO, ("rare", "", 3, [2, 7]), ("distinct", "", 8, [9, 10])]))
    card, calls = model.card, model.predict(planted_cohort(TWO, seed=5).profiles)
    assert "b" not in set(calls.query("status == 'confident'")["label"]) and "b" in set(calls["label"])
    assert card.mistaken_small_classes == {"b": ("rare",)}
    assert any("No call of b is confident" in note for note in card.notes)


def test_a_model_can_learn_from_every_patient():
    model = fit(planted_cohort(TWO), test_fold=None)
    assert model.card.training_sizes == {"a": 40, "b": 20} and model.summary()["test"]["samples"] == 0


def test_labels_that_are_a_measurement_are_named():
    cohort = planted_cohort(TWO)
    with pytest.raises(InputError, match="look like a continuous measure: 60 different") as refusal:
        fit(labelled(cohort, label=[f"{value:.2f}" for value in np.linspace(1, 9, 60)]))
    assert refusal.value.kind == "continuous_labels"
    ages = labelled(cohort, label=(50 + np.arange(60) % 12).astype(str))
    assert cautions(ages.table, None)[0].kind == "continuous_labels"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seed": 2**32}, "seed must be from 0"),
        ({"controls": -1}, "0 to 1000 controls"),
        ({"test_fold": 5}, "test fold must be 0 to 4"),
        ({"recipe": Recipe(min_genes=0)}, "at least one gene"),
        ({"recipe": Recipe(min_genes=500)}, "lower minimum"),
    ],
)
def test_options_are_checked_before_the_cohort_is_touched(options, message):
    with pytest.raises(InputError, match=message):
        pipeline.train(None, **options)
