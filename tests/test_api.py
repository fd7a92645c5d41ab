import inspect
import json
from dataclasses import replace

import anndata
import numpy as np
import pandas as pd
import pytest

import graphgonet_core as gg
from graphgonet_core.explanation.call_rows import call_row
from graphgonet_core.model.calls import Background, Family
from tests.cli.running import run


@pytest.fixture(scope="module")
def profiles(demo_model, mixed_bag):
    return demo_model.read(mixed_bag)


@pytest.fixture(scope="module")
def explained(demo_model, profiles):
    return demo_model.explain(profiles)


def test_every_form_of_the_data_gives_the_same_calls(demo_model, mixed_bag, profiles, tmp_path):
    expected = demo_model.predict(profiles)
    assert expected.index.tolist() == ["R1", "B1", "noise"] and expected.index.name == "sample"
    assert expected["label"].tolist() == ["COADREAD", "BRCA", None]
    assert expected["probability"].isna().tolist() == [False, False, True]
    mixed_bag.to_csv(tmp_path / "counts.csv")
    for data in (tmp_path / "counts.csv", mixed_bag.T, anndata.AnnData(mixed_bag.T.astype("float32"))):
        pd.testing.assert_frame_equal(demo_model.predict(data), expected)
    pd.testing.assert_frame_equal(demo_model.predict(mixed_bag["B1"]), expected.loc[["B1"]])


def test_results_align_with_a_frame_that_numbers_its_samples(demo_model, mixed_bag):
    frame = mixed_bag.T.set_axis([30, 10, 20])
    assert frame.join(demo_model.predict(frame)["label"])["label"].tolist() == ["COADREAD", "BRCA", None]


def test_probabilities_are_labelled_and_capped(demo_model, leukaemia_model, leukaemia, profiles):
    table = demo_model.predict_proba(profiles)
    assert tuple(table) == demo_model.classes and table.idxmax(axis=1)["R1"] == "COADREAD"
    calibration = replace(leukaemia_model.card.calibration, temperature=1e-3)
    certain = replace(
        leukaemia_model, card=leukaemia_model.card.model_copy(update={"calibration": calibration})
    )
    some = leukaemia.take([0, 127])
    table = certain.predict_proba(some)
    assert table.max(axis=1).tolist() == [0.999, 0.999] and table.sum(axis=1).tolist() == pytest.approx(
        [1, 1]
    )
    assert max(certain.explain(some)[0].record()["probabilities"].values()) == 0.999


def test_transform_is_the_members_mean_activation(leukaemia_model, leukaemia):
    """A member that keeps every term reports each one's activation."""
    some, ensemble = leukaemia.profiles.take([0, 127]), leukaemia_model.ensemble
    table = leukaemia_model.transform(some)
    keeps_all = type(ensemble)(ensemble.graph, ensemble.arrays, replace(ensemble.recipe, selection="none"))
    selections = keeps_all.select(each.placement.x for each in leukaemia_model.explain(some))
    np.testing.assert_allclose(table, [kept.activations.mean(axis=0) for kept in selections], atol=1e-5)
    assert table.columns.equals(leukaemia_model.terms.index) and (table.iloc[0] != table.iloc[1]).all()


def test_transform_serves_samples_without_a_call_but_not_empty_ones(demo_model, mixed_bag):
    table = demo_model.transform(mixed_bag.assign(empty=np.nan))
    assert table.notna().mean(axis=1).to_dict() == {"R1": 1, "B1": 1, "noise": 1, "empty": 0}


def test_relevances_add_up_to_the_scores(demo_model, profiles, explained):
    own, for_lung = demo_model.relevances(profiles), demo_model.relevances(profiles, "LUAD")
    for explanation in explained:
        evidence = explanation.why("LUAD")
        assert for_lung.loc[explanation.sample].sum() == pytest.approx(
            evidence.score - evidence.bias, abs=1e-4
        )
    first = explained[0].evidence.terms[0]
    assert own.loc["R1", first.id] == pytest.approx(first.relevance) and own.loc["noise"].isna().all()


def test_out_of_scope_evidence_needs_a_named_class(explained):
    noise = explained[2]
    term = noise.why("LUAD").terms[0].id
    for ask in (lambda: noise.evidence, noise.why, noise.relevance_profile, lambda: noise.term(term)):
        with pytest.raises(gg.InputError) as refusal:
            ask()
        assert refusal.value.kind == "out_of_scope"
    assert len(noise.term(term, "LUAD").genes) and noise.record()["terms"] == []


@pytest.mark.parametrize(
    "sexes",
    [
        ["F", "male", None],
        {"b1": "M", "R1": "Female"},
        pd.Series(["male", "female"], ["B1", "R1"], name="sex"),
    ],
)
def test_each_sample_gets_its_own_details(demo_model, profiles, sexes):
    calls = demo_model.predict(profiles, " Liver", sexes)
    assert calls["sex"].tolist() == ["female", "male", None] and set(calls["site"]) == {"liver"}


@pytest.mark.parametrize(
    ("sexes", "message"),
    [(["F"], "1 values for 3 samples"), ({"P9": "F"}, "Name them alike"), ("x", "female or male")],
)
def test_details_that_do_not_fit_are_refused(demo_model, profiles, sexes, message):
    with pytest.raises(gg.InputError, match=message):
        demo_model.predict(profiles, sex=sexes)


def test_background_and_family_reach_the_record_and_the_table(explained):
    call = replace(explained[0].call, background=Background("liver", 0.4), family=Family("Melanoma", 0.9))
    explanation = replace(explained[0], call=call)
    record, row = json.loads(json.dumps(explanation.record(), allow_nan=False)), call_row(explanation)
    assert record["background"] == {"tissue": "liver", "fraction": 0.4}
    assert record["family"] == {"name": "Melanoma", "probability": 0.9}
    assert [row[name] for name in ("background_tissue", "background_fraction", "family")] == [
        "liver",
        0.4,
        "Melanoma",
    ]


def test_results_are_brief_in_a_notebook_and_names_stay_text(demo_model, explained):
    rectum = replace(explained[0], sample="<b>R1")
    results = [
        demo_model,
        demo_model.card,
        demo_model.test,
        *explained,
        rectum.call,
        rectum.evidence,
        rectum.receipt,
    ]
    results += [rectum.term(rectum.evidence.terms[0].id), demo_model.card.cross_validation]
    assert {type(result).__name__ for result in results if len(repr(result)) > 600} == set()
    assert "&lt;b&gt;R1" in rectum._repr_html_() and "<table" in rectum._repr_html_()
    assert "<table" not in explained[2]._repr_html_()


def test_the_methods_lead_with_the_verdict_and_cite_each_source(leukaemia_model):
    paragraph, _, *references = leukaemia_model.methods().splitlines()
    assert paragraph.startswith(leukaemia_model.card.cross_validation.sentence)
    assert f"GraphGONet {gg.__version__}" in paragraph and "ensemble of 5" in paragraph
    assert len(references) == 1 + leukaemia_model.terms["source"].nunique()
    assert all(reference[:3] in paragraph and "doi:" in reference for reference in references)


def test_numbered_probes_train_and_predict_from_memory_and_from_files(leukaemia, tmp_path):
    profiles = leukaemia.profiles.take(slice(None, None, 3))
    numbers = pd.Series(np.arange(len(profiles.features)) + 7_890_000, profiles.features).astype(str)
    table = pd.DataFrame(
        np.log2(profiles.values), [f"P{name}" for name in profiles.samples], numbers.to_numpy()
    )
    probes = pd.DataFrame(
        {"probe": numbers[profiles.genes["feature"]].to_numpy(), "entrez": profiles.genes["gene"]}
    )
    obs = pd.DataFrame({"lineage": pd.Categorical(leukaemia.table["label"][::3], ["T", "B"])}).set_axis(
        table.index
    )
    model = gg.train(
        anndata.AnnData(table, obs), "lineage", "cell-types", members=1, probe_map=probes, device="cpu"
    )
    assert (model.predict_proba(table).idxmax(axis=1) == obs["lineage"]).mean() > 0.95
    assert gg.evaluate(model, table, obs["lineage"].to_numpy()).performance.accuracy > 0.95
    model.save(tmp_path / "model")
    table.iloc[-1].to_csv(tmp_path / "patient.csv")
    (record,) = json.loads(
        run("predict", tmp_path / "patient.csv", "--model", tmp_path / "model", "--json").stdout
    )
    assert record["label"] == "T"


def test_a_cohort_is_not_labelled_twice(leukaemia):
    with pytest.raises(gg.InputError, match="labelled already"):
        gg.train(leukaemia, "molecular")


def test_public_names_are_documented():
    names = [getattr(gg, name) for name in gg.__all__ if not name.isupper()]
    names += [member for name, member in vars(gg.Model).items() if not name.startswith("_")]
    assert all(inspect.getdoc(name) for name in names)
