"""The shipped average profiles of TCGA's tumour types and of normal organs, and which of them a cohort can use."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from graphgonet_core.locations import KNOWLEDGE
from graphgonet_core.model.class_names import are_tcga_codes, is_normal
from graphgonet_core.model.organs import organ_name
from graphgonet_core.profiles import Cohort, Profiles, read_profiles

FEWEST_ORGANS = 3  # a cohort with normal tissue of fewer is not about where a biopsy comes from
# The Human Protein Atlas's tissues that stand for an organ of another name.
_PARTS = {
    **dict.fromkeys(
        ["amygdala", "basal_ganglia", "hippocampal_formation", "hypothalamus", "midbrain"], "brain"
    ),
    **dict.fromkeys(["heart_muscle", "smooth_muscle", "tongue"], "muscle"),
}
# Those that are hardly ever biopsied for a tumour, or are a mixture of others.
_NOT_LEARNT = {"appendix", "choroid_plexus", "epididymis", "parathyroid_gland", "pituitary_gland", "placenta"}
_NOT_LEARNT |= {"retina", "seminal_vesicle", "thymus"}


def reference_profiles(cohort: Cohort) -> Cohort | None:
    """All the profiles, labelled as the cohort would; None unless it is RNA-seq of TCGA's tumour types."""
    profiles, labels = cohort.profiles, cohort.table["label"].unique()
    if profiles.kind != "gene" or profiles.unit == "scaled" or profiles.unit.endswith("intensity"):
        return None
    if not are_tcga_codes(labels):
        return None
    shipped, own = _shipped(), {label.upper(): label for label in labels}
    if not {"COAD", "READ"} & set(own):
        own |= dict.fromkeys(["COAD", "READ"], own.get("COADREAD", "COADREAD"))
    return replace(shipped, table=shipped.table.replace({"label": own}))


def to_learn_from(references: Cohort, table: pd.DataFrame) -> Cohort:
    """The references that join the training samples of `table`.

    A tumour type's median shows what the type is like in another laboratory. It is left out if the cohort has TCGA
    patients of the type, since they, and its test patients, are part of that median.
    """
    normal = table["label"].map(is_normal)
    organs = table.loc[normal, "tissue"].dropna().map(organ_name).nunique() if "tissue" in table else 0
    from_tcga = table.loc[table["patient"].str.upper().str.startswith("TCGA"), "label"]
    labels, samples = references.table["label"], references.table["sample"]
    wanted = np.where(
        labels.map(is_normal), (organs >= FEWEST_ORGANS) & ~samples.isin(_NOT_LEARNT), ~labels.isin(from_tcga)
    )
    return references.take(wanted & labels.isin(table["label"]))


@cache
def _shipped() -> Cohort:
    tumours = read_profiles(KNOWLEDGE / "tcga_medians.parquet", unit="fpkm")
    organs = read_profiles(KNOWLEDGE / "hpa_tissue_profiles.parquet", unit="tpm")
    tissues = [_PARTS.get(name) or organ_name(name) for name in organs.samples]
    tables = [
        pd.DataFrame(
            {"sample": tumours.samples, "label": tumours.samples, "tissue": "", "study": "TCGA medians"}
        ),
        pd.DataFrame(
            {"sample": organs.samples, "label": "NORMAL", "tissue": tissues, "study": "Human Protein Atlas"}
        ),
    ]
    table = pd.concat(tables, ignore_index=True)
    values = np.concatenate([tumours.values, _on_features(organs, tumours.features)])
    return Cohort(
        replace(tumours, samples=tuple(table["sample"]), values=values), table.assign(patient=table["sample"])
    )


def _on_features(profiles: Profiles, features: pd.Index) -> np.ndarray:
    return np.asarray(
        pd.DataFrame(profiles.values, columns=profiles.features).reindex(columns=features), np.float32
    )
