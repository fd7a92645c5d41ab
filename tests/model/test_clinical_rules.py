"""Sex, site, families, leads and signs: by themselves, and on real patients through the demo model."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from graphgonet_core import InputError, read_profiles
from graphgonet_core.locations import EXAMPLES, KNOWLEDGE
from graphgonet_core.model.families import family_of
from graphgonet_core.model.sites import may_be_local, normal_fits
from graphgonet_core.profiles import Cohort
from graphgonet_core.training.references import reference_profiles, to_learn_from

STROMA = [
    "CDH5",
    "CLEC14A",
    "ADGRL4",
    "PLVAP",
    "TIE1",
    "ROBO4",
    "KDR",
    "MMRN2",
    "EMCN",
    "C1QA",
    "C1QB",
    "C1QC",
    "TYROBP",
    "CD163",
    "CSF1R",
    "MS4A6A",
]


@pytest.fixture(scope="module")
def rectum():
    return read_profiles(EXAMPLES / "tcga_rectum_examples.tsv.gz").take([0])


@pytest.fixture(scope="module")
def medians():
    return read_profiles(KNOWLEDGE / "tcga_medians.parquet")


def call_of(model, profiles, sample=None, **clinical):
    one = profiles if sample is None else profiles.take([profiles.samples.index(sample)])
    return model.explain(one, **clinical)[0].call


def test_a_family_is_given_where_it_is_sure_and_the_type_is_not():
    family = family_of("LUSC", {"LUSC": 0.6, "HNSC": 0.35, "LUAD": 0.04, "NORMAL": 0.01})
    assert (family.name, family.probability) == ("Squamous carcinoma", pytest.approx(0.95))
    assert family_of("LUSC", {"LUSC": 0.6, "BRCA": 0.4}) is None
    assert family_of("KIRC", {"KIRC": 0.99, "KIRP": 0.01}) is None


@pytest.mark.parametrize(
    ("label", "home", "site", "doubted"),
    [
        ("COADREAD", "colorectum", "liver", False),
        ("COADREAD", "colorectum", "Rectum", False),
        ("COADREAD", "colorectum", "ovary", True),
        ("BRCA", "breast", "salivary gland", True),
        ("HNSC", "head and neck", "lung", True),
        ("HNSC", "head and neck", "lymph node", False),
    ],
)
def test_a_distant_call_is_doubted_where_a_local_cancer_can_mimic_it(label, home, site, doubted):
    assert may_be_local(label, [home], site) == doubted


def test_normal_tissue_has_to_fit_its_site():
    assert (
        normal_fits("fat", "breast")
        and normal_fits("bone marrow", "bone")
        and normal_fits("uterus", "cervix")
    )
    assert not normal_fits("thyroid", "lung")


def test_the_site_is_understood_in_other_words_and_makes_the_call_wary(demo_model, rectum):
    assert call_of(demo_model, rectum, site="Colon").status == "confident"
    wary = call_of(demo_model, rectum, site="bladder")
    assert (wary.status, wary.cause, wary.label) == ("uncertain", "site", "COADREAD")
    with pytest.raises(InputError, match="does not know the site 'nowhere'"):
        call_of(demo_model, rectum, site="nowhere")


def test_sex_rules_types_out_and_a_contradiction_is_a_possible_swap(demo_model, medians):
    man, woman = (call_of(demo_model, medians, "PRAD", sex=sex) for sex in ("male", "female"))
    assert (man.status, man.label, man.possible_swap, man.probabilities["OV"]) == (
        "confident",
        "PRAD",
        False,
        0,
    )
    assert woman.status != "confident" and woman.possible_swap and woman.expressed_sex == "male"
    assert woman.probabilities["PRAD"] == 0 and "PRAD" not in woman.candidates
    assert sum(woman.probabilities.values()) == pytest.approx(1)


@pytest.mark.parametrize("code", ["CESC", "MESO", "PCPG", "SARC", "TGCT", "THYM"])
def test_a_type_without_samples_is_a_lead_and_never_a_confident_call(demo_model, medians, code):
    call = call_of(demo_model, medians, code)
    assert call.resembles == code and call.status != "confident"


@pytest.mark.parametrize(
    ("name", "organ"),
    [("lymph_node", "lymph node"), ("adrenal_gland", "adrenal gland"), ("cerebral_cortex", "brain")],
)
def test_normal_organs_are_named(demo_model, name, organ):
    call = call_of(demo_model, read_profiles(KNOWLEDGE / "hpa_tissue_profiles.parquet"), name)
    assert (call.label, call.tissue, call.resembles) == ("NORMAL", organ, None)


def test_tumour_cells_without_stroma_are_not_tissue(demo_model, rectum):
    stroma = rectum.features.isin(rectum.genes.loc[rectum.genes["symbol"].isin(STROMA), "feature"])
    call = call_of(demo_model, replace(rectum, values=rectum.values * ~stroma))
    assert (call.status, call.cause, call.label) == ("out_of_scope", "not_tissue", None)


@pytest.mark.parametrize(("reads", "cause"), [(2e6, "clear"), (2e4, "few_reads"), (0, "empty")])
def test_too_few_reads_are_named_as_the_cause(demo_model, rectum, reads, cause):
    thinned = np.random.default_rng(0).poisson(rectum.values / rectum.values.sum() * reads)
    both = replace(rectum, samples=("thinned", "whole"), values=np.float32([thinned[0], rectum.values[0]]))
    assert demo_model.explain(both)[0].call.cause == cause


def test_a_median_is_not_learnt_from_where_it_holds_the_cohorts_own_patients(rectum):
    table = pd.DataFrame({"label": ["luad", "OV"], "patient": ["TCGA-05-4244", "P1"]})
    references = reference_profiles(Cohort(rectum, table))
    assert to_learn_from(references, table).table["label"].tolist() == ["OV"]
    assert reference_profiles(Cohort(rectum, table.assign(label=["BRCA", "sporadic"]))) is None
