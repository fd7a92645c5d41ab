from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from graphgonet_core.errors import InputError
from graphgonet_core.profiles import Upload
from graphgonet_core.snsvm import Cell, InseparableError, Settings, SparseNetworkSVC, analyse, read_network
from graphgonet_core.snsvm.checks import repeated_folds
from graphgonet_core.snsvm.enrichment import TermTest
from graphgonet_core.snsvm.grid import Task, fit_grid, prepare
from graphgonet_core.snsvm.validation import choose


def test_the_planted_chain_is_found_and_grows_with_smoothness(world, result):
    module = result.module(Cell(50, 10))
    weights = module.genes["weight"]
    assert weights.reindex(world.genes[:15]).sum() > 0.8 * weights.abs().sum()
    assert result.surface("size").loc[10, 50] == len(module.genes) > result.surface("size").loc[0, 50]
    assert result.surface("edges").loc[10, 50] == len(module.edges)
    linked = {*module.edges["a"], *module.edges["b"]}
    assert result.surface("connectedness").loc[10, 50] == len(linked) / len(module.genes)
    assert result.enrichment(Cell(50, 10)).index[:2].tolist() == ["T:0", "T:parent"]
    assert (result.validation.accuracy, result.validation.verdict) == (1, "better than chance")
    assert result.validation.baselines == {"commonest_class": 12 / 21, "logistic_regression": 1}
    assert result.enrichment().query("enriched").index[0] == "T:0"
    assert not result.cautions
    assert result.about.candidates == 290  # without the silent genes
    assert (result.about.fits, result.about.uncertified) == (4 * 13, 0)


def test_the_grid_holds_the_estimators_weights(world, cohort, result):
    task = Task.of(cohort, world.network, world.settings)
    _, candidates, values, adjacency = prepare(task, np.arange(21))
    model = SparseNetworkSVC(sparsity=3, smoothness=10, adjacency=adjacency).fit(values, task.labels == 0)
    expected = pd.Series(model.coef_[0], task.genes["gene"].iloc[candidates]).loc[
        lambda weights: weights != 0
    ]
    assert result.module(Cell(3, 10)).genes["weight"].to_dict() == pytest.approx(expected.to_dict(), abs=1e-5)
    scores = result.score(cohort.profiles, Cell(3, 10)).total
    np.testing.assert_allclose(scores, model.decision_function(values), atol=1e-4)


def test_nested_accuracy_and_frequencies_equal_a_plain_loop(world):
    cohort = world.read(*world.tables(["ill"] * 9 + ["well"] * 12, effect=0.35))
    result, task = world.analyse(cohort), Task.of(cohort, world.network, world.settings)
    every_gene = TermTest.build(world.ontology, pd.Index(world.genes[:290]), task.genes["gene"])
    every_gene = replace(every_gene, shuffled_p=result.term_test.shuffled_p)
    right, times = [], 0
    for dealt in repeated_folds(cohort.table, world.settings):
        for fold in range(3):
            outer, calls = fit_grid(task, np.flatnonzero(dealt != fold), "hard"), np.zeros((21, 4), int)
            for other in {0, 1, 2} - {fold}:
                inner = fit_grid(task, np.flatnonzero((dealt != fold) & (dealt != other)), "hard")
                calls[dealt == other] = inner.calls[dealt == other]
            tables = [every_gene.table(weights.nonzero()[0]) for weights in outer.modules.weights.toarray()]
            report = outer.modules.report.assign(
                enriched_terms=[(table["fdr"] <= 0.05).sum() for table in tables]
            )
            cell = choose(calls[None, dealt != fold], task.labels[dealt != fold], report)
            right += list((outer.calls[:, cell] == task.labels)[dealt == fold])
            times += outer.modules.weights.toarray()[3] != 0
    assert 0.5 < result.validation.accuracy == np.mean(right) < 1
    expected = pd.Series(times / 6, task.genes["gene"])
    frequency = result.stability(Cell(3, 10))["frequency"]
    assert frequency[frequency > 0].to_dict() == expected[expected > 0].to_dict()


def test_held_out_samples_do_not_touch_a_fit(world, cohort):
    values = cohort.profiles.values.copy()
    values[15:] = values[15:, ::-1]
    changed = replace(cohort, profiles=replace(cohort.profiles, values=values))
    one, two = (
        fit_grid(Task.of(c, world.network, world.settings), np.arange(15), "hard") for c in (cohort, changed)
    )
    np.testing.assert_array_equal(one.modules.weights.toarray(), two.modules.weights.toarray())


def test_noise_measured_twice_a_patient_scores_as_chance(world):
    result = world.analyse(world.read(*world.tables(["ill", "well"] * 15, effect=0, twice=True)))
    assert result.validation.patients == 30
    assert result.validation.verdict == "no better than chance"
    assert "should not be interpreted" in result.finding


def test_copies_under_random_labels_stay_together_and_are_reported(world, tmp_path):
    counts, table = world.tables(["ill", "well"] * 15, effect=0)
    copies = pd.concat([counts.add_suffix(suffix) for suffix in "abc"], axis=1)
    result = analyse(
        copies, world.network, world.settings, labels=[*table["label"]] * 3, ontology=world.ontology
    )
    assert (result.validation.patients, result.validation.better_than_chance) == (30, False)
    result.save(tmp_path)
    (caution,) = result.load(tmp_path).cautions
    assert caution.kind == "duplicates" and "90 samples" in caution and "secret" not in caution
    assert [caution.kind for caution in result.score(counts).cautions] == ["chance"]


def test_terms_that_come_of_co_expression_alone_do_not_pass(world):
    """Each chain rises and falls as one, whatever the class, so its genes enter a module together."""
    settings, passed = Settings((10,), (30,), folds=3, repeats=1, shuffles=19), []
    for seed in range(6):
        counts, table = world.tables(["ill", "well"] * 6, effect=0, seed=seed)
        chains = np.random.default_rng(seed).normal(0, 1, (20, 12)).repeat(15, axis=0)
        result = world.analyse(world.read((counts * 2**chains).round(), table), settings)
        rows = result.selection.query("weight != 0")["gene"]
        tests = result.term_test, replace(result.term_test, shuffled_p=())
        passed.append([test.table(rows)["fdr"].min() <= 0.05 for test in tests])
    calibrated, naive = np.sum(passed, axis=0)
    assert calibrated <= 1 and naive >= 5


def test_a_cohort_with_a_signal_but_no_term_says_so(world):
    counts, table = world.tables(["ill", "well"] * 8, effect=0)
    counts.iloc[2:200:15, ::2] *= 4  # one gene of each chain
    result = world.analyse(world.read(counts, table))
    assert result.finding.startswith("The classes can be told apart, but no term")


def test_no_term_is_enriched_without_validation(result):
    guessing = replace(result.validation, confusion=result.validation.confusion * 0 + 10)
    assert result.enrichment()["enriched"].any()
    assert not replace(result, validation=guessing).enrichment()["enriched"].any()


def test_each_of_three_classes_gets_its_own_module(world):
    result = world.analyse(world.read(*world.tables(["ill", "other", "well"] * 9)))
    assert result.targets == ("ill", "other", "well")
    assert result.enrichment(Cell(50, 10), "other").index[0] == "T:1"
    assert result.validation.balanced_accuracy > 0.95
    only_other = result.grid.assign(enriched_terms=(result.grid["class"] == "other").astype(int))
    assert replace(result, grid=only_other).most_informative_target == "other"
    terms = pd.DataFrame(
        {"class": ["ill", "other", "other"], "term": ["T:0", "T:5", "T:1"], "rank": [1, 1, 2]}
    )
    shared = result.shared_terms(terms, Cell(50, 10))
    assert shared[["class", "term", "rank"]].to_numpy().tolist() == [["ill", "T:0", 1], ["other", "T:1", 2]]


def test_inseparable_classes_get_the_soft_margin_and_may_leave_a_module_empty(world, tmp_path):
    counts, table = world.tables(["ill", "well"] * 6)
    counts["secret-1"] = counts["secret-0"]
    cohort = world.read(counts, table)
    result = world.analyse(cohort, replace(world.settings, sparsities=(1e4, 1)))
    assert not result.about.hard_margin
    assert result.about.uncertified == 0
    empty = Cell(1e4, 0)
    assert result.chosen.sparsity == 1
    assert result.module(empty).genes.empty
    assert result.enrichment(empty).empty
    assert (result.score(cohort.profiles, empty).total == result.module(empty).bias).all()
    nothing = world.analyse(cohort, replace(world.settings, sparsities=(1e4,)))
    nothing.save(tmp_path)
    assert nothing.load(tmp_path).summary()["modules"]["ill"]["genes"] == []
    with pytest.raises(InseparableError):
        world.analyse(cohort, replace(world.settings, margin="hard"))


def test_the_choice_is_the_most_informative_accurate_module_or_else_the_smallest_connected():
    labels = np.arange(20) % 2
    calls = np.tile(labels[None, :, None], 4)
    calls[0, :8, 0] ^= 1
    report = pd.DataFrame({"size": [5, 10, 40, 90], "connectedness": [1, 0.2, 0.5, 0.9], "enriched_terms": 0})
    assert choose(calls, labels, report.assign(enriched_terms=[9, 2, 4, 6])) == 1
    assert choose(calls, labels, report.assign(enriched_terms=[9, 0, 0, 1])) == 3
    assert choose(calls, labels, report) == 2
    assert choose(calls, labels, report.assign(connectedness=[1, 0.2, 0.1, 0.3])) == 3


def test_progress_counts_up_and_can_stop_the_work(world, cohort):
    seen = []

    def progress(done, total):
        seen.append((done, total))
        if done == 3:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        world.analyse(cohort, progress=progress)
    assert seen == [(0, 32), (1, 32), (2, 32), (3, 32)]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["ill"] * 8, "only one class"),
        (["ill"] * 2 + ["well"] * 6, "Too few patients.* ill:"),
        ([str(age) for age in range(40, 52)], "continuous measure"),
    ],
)
def test_unusable_labels_are_refused(world, labels, message):
    with pytest.raises(InputError, match=message):
        world.analyse(world.read(*world.tables(labels, twice=True)))


def test_a_network_of_other_genes_is_refused(cohort):
    with pytest.raises(InputError, match="in common"):
        analyse(cohort, read_network(Upload("n.txt", b"TP53 MDM2")))


@pytest.mark.parametrize(
    "options",
    [
        {"sparsities": (-1,)},
        {"smoothnesses": (float("nan"),)},
        {"sparsities": ()},
        {"sparsities": range(50)},
        {"margin": "firm"},
        {"cost": 0},
        {"folds": 2},
        {"folds": 3.5},
        {"shuffles": 10},
    ],
)
def test_bad_settings_are_refused(options):
    with pytest.raises(InputError):
        Settings(**options)
