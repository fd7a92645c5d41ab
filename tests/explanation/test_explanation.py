"""The demo model on real patients whom it has not seen."""

from dataclasses import replace

import numpy as np
import pytest

from graphgonet_core import InputError, read_profiles
from graphgonet_core.locations import EXAMPLES
from graphgonet_core.profiles import gene_table


@pytest.fixture(scope="module")
def breast():
    return read_profiles(EXAMPLES / "tcga_breast_examples.tsv.gz")


@pytest.fixture(scope="module")
def rectal(demo_model):
    return demo_model.explain(read_profiles(EXAMPLES / "tcga_rectum_examples.tsv.gz"))


def truth(profiles):
    return ["BRCA" if sample[13:15] == "01" else "NORMAL" for sample in profiles.samples]


def test_the_example_patients_are_called_right(demo_model, breast, rectal):
    assert [e.call.label for e in [*demo_model.explain(breast), *rectal]] == [
        *truth(breast),
        "COADREAD",
        "COADREAD",
    ]


def test_a_result_does_not_depend_on_the_other_samples(demo_model, breast):
    assert demo_model.explain(breast)[7].record() == demo_model.explain(breast.take([7]))[0].record()


def test_the_unit_does_not_change_the_label(demo_model, breast):
    rates = breast.values / gene_table()["length"].reindex(breast.features).to_numpy(np.float32)
    tpm = replace(breast, unit="tpm", values=1e6 * rates / np.nansum(rates, axis=1, keepdims=True))
    assert [e.call.label for e in demo_model.explain(tpm)] == truth(breast)


def test_evidence_adds_up_to_the_score_behind_the_probabilities(demo_model, rectal):
    explanation = rectal[0]
    first, second, contrast = explanation.evidence, explanation.why("LUAD"), explanation.why(versus="LUAD")
    for evidence in (first, second, contrast):
        assert evidence.bias + evidence.other_terms + evidence.table["relevance"].sum() == pytest.approx(
            evidence.score
        )
        assert len(evidence.groups) == 10 and sum(map(len, evidence.groups)) == len(evidence.terms)
    assert contrast.score == pytest.approx(first.score - second.score)
    odds = explanation.call.probabilities["COADREAD"] / explanation.call.probabilities["LUAD"]
    assert np.log(odds) * demo_model.card.calibration.temperature == pytest.approx(contrast.score)
    assert explanation.relevance_profile().sum() + first.bias == pytest.approx(first.score)


def test_two_classes_use_the_sigmoid_uncentred(leukaemia, leukaemia_model):
    (explanation,) = leukaemia_model.explain(leukaemia.profiles.take([0]))
    logit = explanation.why("T").score / leukaemia_model.card.calibration.temperature
    assert explanation.call.probabilities["T"] == pytest.approx(1 / (1 + np.exp(-logit)))
    assert explanation.why("B").score == -explanation.why("T").score == explanation.why("B", versus="T").score


def test_a_term_opens_to_the_genes_that_its_line_names(demo_model, rectal):
    members = len(demo_model.ensemble)
    for term in rectal[0].evidence.terms:
        detail = rectal[0].term(term.id)
        assert len(detail.member_relevances) == round(term.support * members)
        assert detail.member_relevances.sum() / members == pytest.approx(term.relevance)
        assert detail.genes["share"].abs().sum() == pytest.approx(1, abs=1e-4)
        drivers = detail.genes.set_index("symbol").loc[list(term.genes)]
        assert abs(drivers["share"].iloc[0]) == pytest.approx(term.top_gene_share, abs=1e-4)
        higher = set(drivers["expression"] > drivers["cohort_mean"])
        assert higher == {"higher": {True}, "lower": {False}, "mixed": {True, False}}[term.direction]


def test_missing_genes_are_estimated_and_never_named_as_drivers(demo_model, breast):
    lost = np.random.default_rng(0).random(len(breast.features)) < 0.35
    whole, partial = (
        demo_model.explain(breast),
        demo_model.explain(replace(breast, values=np.where(lost, np.nan, breast.values))),
    )
    for before, after, label in zip(whole, partial, truth(breast), strict=True):
        assert after.call.likeliest == label or "confident" not in (before.call.status, after.call.status)
    estimated = ~partial[0].placement.measured
    assert np.corrcoef(partial[0].placement.x[estimated], whole[0].placement.x[estimated])[0, 1] > 0.5
    assert not {gene for term in partial[0].evidence.terms for gene in term.genes} & set(
        demo_model.symbols[estimated]
    )


def test_too_few_genes_are_refused(demo_model, breast):
    with pytest.raises(InputError, match=r"Only [\d,]+ of the model.s [\d,]+ genes"):
        demo_model.explain(replace(breast, features=breast.features[:3000], values=breast.values[:, :3000]))
    values = breast.values[:2].copy()
    values[0, 3000:] = np.nan
    first, second = demo_model.explain(replace(breast.take([0, 1]), values=values))
    assert (
        first.call.status == "out_of_scope"
        and "safe call" in first.call.reason
        and second.call.label == "NORMAL"
    )


@pytest.mark.parametrize(
    "spoil",
    [
        lambda v: np.random.default_rng(0).permutation(v, axis=1),
        np.ones_like,
        np.zeros_like,
        lambda v: v * np.nan,
    ],
)
def test_a_profile_that_is_not_one_is_out_of_scope(demo_model, breast, spoil):
    for explanation in demo_model.explain(replace(breast, values=spoil(breast.values))):
        assert explanation.record()["status"] == "out_of_scope" and explanation.call.label is None


def test_unknown_classes_and_terms_are_named(rectal):
    with pytest.raises(InputError, match="no class 'XYZ'"):
        rectal[0].why(versus="XYZ")
    with pytest.raises(InputError, match="no term 'GO:1'"):
        rectal[0].term("GO:1")
