"""What the site of a biopsy says about the tissue and the cancers to expect."""

from collections.abc import Collection

from graphgonet_core.model.organs import organ_name

# Sites without a normal profile of their own, and the tissues that stand in for them.
STAND_INS = {
    "bone": ("bone marrow", "fat", "muscle"),
    "peritoneum": ("fat",),
    "pleura": ("lung", "fat"),
    "soft tissue": ("fat", "muscle"),
}
_ANYWHERE = {"fat", "muscle", "lymph node", "skin", "blood", ""}  # a needle passes through these
_ALIKE = [
    {"cervix", "fallopian tube", "ovary", "uterus"},
    {"oesophagus", "stomach", "small intestine"},
    {"head and neck", "oesophagus", "salivary gland"},
    {"bone marrow", "spleen"},
]
# The usual sites of metastases, each with the distant types that one of its own cancers can look like.
_MIMICKED = {
    "liver": {"ESCA", "PAAD", "STAD"},  # by cholangiocarcinoma and gallbladder carcinoma
    "lung": {"CESC", "ESCA", "HNSC"},  # by squamous carcinoma
    "skin": {"CESC", "ESCA", "HNSC", "LUSC"},
    **{site: {"UCS"} for site in ("bone", "fat", "muscle", "soft tissue")},  # by sarcoma
    **{
        site: set()
        for site in ("adrenal gland", "bone marrow", "brain", "lymph node", "peritoneum", "pleura")
    },
}


def expected_tissues(site: str) -> tuple[str, ...]:
    return STAND_INS.get(site, (site,))


def normal_fits(tissue: str, site: str) -> bool:
    """Whether a biopsy of `site` can hold this normal tissue. If not, it may be a bland metastasis."""
    tissue, site = organ_name(tissue), organ_name(site)
    alike = any({tissue, site} <= organs for organs in _ALIKE)
    return tissue in _ANYWHERE or tissue in expected_tissues(site) or alike


def may_be_local(label: str, homes: Collection[str], site: str) -> bool:
    """Whether a tumour that looks like `label`, which arises in `homes`, may instead be one of the site's own."""
    site = organ_name(site)
    if not any(homes) or site in map(organ_name, homes) or label.upper() == "DLBC":
        return False
    return site not in _MIMICKED or label.upper() in _MIMICKED[site]
