import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from graphgonet_core import load_model
from graphgonet_core.errors import InputError
from graphgonet_core.snsvm import DEMO_RESULT, Cell, Result, complex_network
from graphgonet_core.snsvm.comparison import DEMO_RESULT_MODEL, common_terms, comparable

RELEASED = Path(__file__).parent.parent / "released"


def test_a_saved_result_answers_alike_and_names_no_sample(cohort, result, tmp_path):
    assert "secret" in cohort.notes[0]
    result.save(tmp_path / "svm")
    opened = Result.load(tmp_path / "svm")
    assert (opened.about, opened.settings, opened.summary()) == (
        result.about,
        result.settings,
        result.summary(),
    )
    assert opened.about.cohort_sha256 == cohort.profiles.receipt.sha256
    pd.testing.assert_series_equal(opened.score(cohort.profiles).total, result.score(cohort.profiles).total)
    for path in (tmp_path / "svm").iterdir():
        assert "secret" not in (
            path.read_text() if path.suffix == ".json" else pd.read_parquet(path).to_csv()
        )
    with pytest.raises(InputError, match="already exists"):
        result.save(tmp_path / "svm")


def test_new_patients_are_scored_one_by_one_and_the_other_class_mirrors(world, result):
    profiles = world.read(*world.tables(["ill", "well"] * 3, seed=7)).profiles
    scores = result.score(profiles)
    assert (scores.total > 0).tolist() == [True, False] * 3
    assert scores.contributions.columns.equals(result.module().genes.index)
    np.testing.assert_allclose(result.score(profiles.take([4])).total, scores.total.iloc[[4]], atol=1e-6)
    np.testing.assert_allclose(result.score(profiles, label="well").total, -scores.total)


def test_a_few_missing_genes_add_nothing_and_many_are_refused(cohort, result):
    genes = result.module().genes["feature"]

    def without(features):
        values = np.where(cohort.profiles.features.isin(features), np.nan, cohort.profiles.values)
        return replace(cohort.profiles, values=values)

    scores = result.score(without(genes[-1:]))
    assert (scores.contributions.iloc[:, -1] == 0).all()
    assert scores.coverage.between(0.8, 1, inclusive="left").all()
    with pytest.raises(InputError, match="values for only"):
        result.score(without(genes[:-1]))


def test_a_panel_of_the_modules_genes_is_refused_and_a_shallow_whole_profile_scores_alike(world, result):
    counts, _ = world.tables(["ill", "well"], seed=7)
    np.testing.assert_allclose(result.score(counts / 10).total, result.score(counts).total, atol=1e-4)
    panel = counts.index.isin(result.module().genes.index)
    for partial in (counts[panel], counts.mul(panel, axis=0)):
        with pytest.raises(InputError, match="steady genes") as refusal:
            result.score(result.read(partial // 10, unit="counts"))
        assert refusal.value.kind == "too_few_anchors"


def test_a_sample_unlike_the_cohort_gets_no_score_unless_asked_and_spares_its_neighbour(world, result):
    counts, _ = world.tables(["ill", "ill"], seed=7)
    alone = result.score(counts["secret-0"])
    counts.iloc[200:205, 1] *= 100  # another tissue's markers
    scores = result.score(counts.T)
    assert scores.resembles_cohort.tolist() == [True, False]
    assert scores.total.tolist() == pytest.approx([alone.total.item(), np.nan], nan_ok=True)
    assert [caution.kind for caution in scores.cautions] == ["unlike_cohort"] and "secret-1" in repr(scores)
    assert result.score(counts, allow_unlike=True).total.notna().all()


def test_a_scores_parts_add_up(cohort, result):
    scores = result.score(cohort.profiles)
    for count in (3, None):
        assert scores.parts("secret-0", count)["contribution"].sum() == pytest.approx(
            scores.total["secret-0"]
        )


def test_a_released_result_opens_whole_and_saves_again(leukaemia, tmp_path):
    expected = json.loads((RELEASED / "snsvm-1.json").read_text())
    Result.load(RELEASED / "snsvm-1").save(tmp_path)
    result, cell = Result.load(tmp_path), Cell(*expected["cell"])
    assert list(result.chosen) == expected["chosen"]
    assert result.validation.recall.to_dict() == expected["nested"]["recall"]
    assert result.module().genes.set_index("symbol")["weight"].to_dict() == expected["weights"]
    assert len(result.module(cell).edges) == expected["edges"]
    terms = result.enrichment(cell)
    assert terms["fdr"][:5].to_dict() == pytest.approx(expected["fdr"])
    assert (
        result.surface("enriched_terms").loc[cell.smoothness, cell.sparsity] == terms["enriched"].sum() >= 5
    )
    assert result.score(leukaemia.profiles.take([1, 51, 127])).total.to_dict() == pytest.approx(
        expected["scores"], abs=1e-5
    )
    assert [caution.kind for caution in result.cautions] == ["uncalibrated"]


def test_a_terms_genes_are_its_hits(result):
    for term, hits in result.enrichment(Cell(3, 10))["hits"].items():
        assert len(result.term_genes(term, Cell(3, 10))) == hits
        assert len(result.term_symbols(term, result.module(Cell(3, 10)))) == hits
    assert result.term_genes("T:unknown").empty


def test_unknown_cells_and_classes_are_named(result):
    with pytest.raises(InputError, match="sparsity 7"):
        result.module(Cell(7, 0))
    with pytest.raises(InputError, match="ill, well"):
        result.module(label="MDS")


def test_the_shipped_result_is_whole_and_small():
    result = Result.load()
    assert result.classes == ("B", "T")
    assert result.grid["converged"].all()
    for cell, row in zip(result.settings.cells, result.grid.itertuples(), strict=True):
        module = result.module(cell)
        assert len(module.genes) == row.size
        assert len(module.edges) == row.edges or not module.genes["drawn"].all()
    files = [*DEMO_RESULT.iterdir(), *DEMO_RESULT_MODEL.iterdir()]
    assert sum(path.stat().st_size for path in files) < 2.5e6


def test_the_shipped_result_opens_on_terms_that_its_model_finds_too(leukaemia):
    result, model = Result.load(), load_model(DEMO_RESULT_MODEL)
    assert comparable(model, result) and not result.cautions
    terms = common_terms(model, result)
    assert terms["name"][terms["enriched"]].str.contains("antigen|immune|T cell").any()
    for label, term, rank in terms[["class", "term", "rank"]].to_numpy():
        assert model.top_terms(label, rank).index[-1] == term
    assert (
        (result.score(leukaemia.profiles).total > 0).to_numpy() == (leukaemia.table["label"] == "T")
    ).all()
    other_terms = replace(result.term_test, terms=result.term_test.terms.rename(str.lower))
    assert not comparable(model, replace(result, term_test=other_terms))
    other_classes = replace(result.about, class_sizes={"BCR/ABL": 37, "NEG": 42})
    assert not comparable(model, replace(result, about=other_classes))


def test_the_built_in_network_joins_the_members_of_a_complex():
    network = complex_network()
    cd3d, cd3e, actin = network.genes.get_indexer(["915", "916", "60"])
    assert (network.adjacency[cd3d, cd3e], network.adjacency[cd3d, actin]) == (1, 0)
    assert not network.adjacency.diagonal().any()
