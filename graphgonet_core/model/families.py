"""What a pathologist knows of TCGA's tumour types: their families, and who can have them."""

from collections.abc import Mapping

from graphgonet_core.model.calls import MAX_PROBABILITY, Family
from graphgonet_core.model.clinical import Sex

FAMILIES = {
    "Lung carcinoma": {"LUAD", "LUSC"},
    "Kidney carcinoma": {"KICH", "KIRC", "KIRP"},
    "Glioma": {"GBM", "LGG"},
    "Melanoma": {"SKCM", "UVM"},
    "Liver or bile duct carcinoma": {"CHOL", "LIHC"},
    "Blood or lymphoid cancer": {"DLBC", "LAML"},
    "Colorectal carcinoma": {"COAD", "READ"},
    "Squamous carcinoma": {"CESC", "ESCA", "HNSC", "LUSC"},
    "Upper digestive carcinoma": {"CHOL", "ESCA", "PAAD", "STAD"},
    "Gynaecological cancer": {"CESC", "OV", "UCEC", "UCS"},
}
RULED_OUT: dict[Sex | None, set[str]] = {
    "female": {"PRAD", "TGCT"},
    "male": {"CESC", "OV", "UCEC", "UCS"},
    None: set(),
}
SURE_FAMILY = 0.9
OWN_SHARE = 0.02  # of the probability; with less on the other types, the family adds nothing to the type


def family_of(label: str, probabilities: Mapping[str, float]) -> Family | None:
    """The likeliest of a type's families, if it is sure."""
    totals = {
        name: sum(probability for other, probability in probabilities.items() if other.upper() in codes)
        for name, codes in FAMILIES.items()
        if label.upper() in codes
    }
    name = max(totals, key=totals.__getitem__, default=None)
    if name is None or totals[name] < max(SURE_FAMILY, probabilities[label] + OWN_SHARE):
        return None
    return Family(name, min(totals[name], MAX_PROBABILITY))
