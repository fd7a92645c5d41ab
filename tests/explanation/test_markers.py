from dataclasses import replace

import numpy as np
import pytest

from graphgonet_core import InputError
from graphgonet_core.explanation.markers import find_gene, gene_levels, marker_panel
from graphgonet_core.explanation.stains import STAINS, USUAL_STAINS
from graphgonet_core.locations import EXAMPLES
from graphgonet_core.model.class_names import TCGA_NAMES
from graphgonet_core.profiles import gene_table


@pytest.fixture(scope="module")
def rectum(demo_model):
    return demo_model.explain(EXAMPLES / "tcga_rectum_examples.tsv.gz")[0]


def test_every_stain_has_a_current_symbol_and_known_types():
    assert {stain.gene for stain in STAINS} <= set(gene_table()["symbol"])
    assert {code for stain in STAINS for code in stain.types.split()} <= set(TCGA_NAMES)


def test_a_rectal_tumour_has_the_profile_of_one(rectum):
    panel = marker_panel(rectum, ["COADREAD", "LUAD"])
    levels = {level.stain: level for level in panel.brief}
    assert {stain.name for stain in USUAL_STAINS} <= set(levels)
    assert min(levels["CK20"].height, levels["CDX2"].height) > 0.6 > 0.3 > levels["TTF-1"].height
    assert levels["CDX2"].ranges["LUAD"].high < levels["CDX2"].value
    assert set(panel.parting["LUAD"]) <= {"TTF-1", "Napsin A", "CK7"}
    assert set(panel.parting["COADREAD"]) <= {"CDX2", "CK20", "SATB2", "Cadherin-17"}


def test_no_stain_is_offered_for_a_tumours_neighbours(rectum):
    assert "Chromogranin" not in marker_panel(rectum, ["COADREAD", "PAAD"]).parting.get("PAAD", ())


def test_a_gene_that_the_model_lacks_is_read_from_the_file_on_the_same_scale(rectum):
    ranges = rectum.model.gene_ranges
    (feature,) = ranges.symbols.index[ranges.symbols == "CDX2"]
    kept = ranges.symbols.index != feature
    without = replace(
        ranges,
        symbols=ranges.symbols[kept],
        normaliser=replace(ranges.normaliser, table=ranges.normaliser.table[kept]),
        arrays={name: array[:, kept] for name, array in ranges.arrays.items()},
    )
    sample = replace(rectum, model=replace(rectum.model, gene_ranges=without))
    (level,) = gene_levels(sample, ["CDX2"], ["COADREAD"])
    assert level.value == pytest.approx(ranges.expression(rectum.profile)[feature], abs=0.01)
    assert not level.ranges


def test_a_gene_that_the_file_lacks_is_not_estimated(rectum):
    values = np.where(rectum.profile.features == "1045", np.nan, rectum.profile.values)
    sample = replace(rectum, profile=replace(rectum.profile, values=values))
    assert [level.measured for level in gene_levels(sample, ["CDX2", "KRT20"], [])] == [False, True]


def test_genes_are_found_by_stain_alias_or_id():
    assert [find_gene(name) for name in ("her2", "ttf-1", "PD-L1", "7157")] == [
        "ERBB2",
        "NKX2-1",
        "CD274",
        "TP53",
    ]
    with pytest.raises(InputError, match="names no gene"):
        find_gene("zzz")
