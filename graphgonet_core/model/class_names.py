"""Full names for TCGA's study codes."""

from collections.abc import Collection, Iterable

TCGA_NAMES = {
    "ACC": "Adrenocortical carcinoma",
    "BLCA": "Bladder urothelial carcinoma",
    "BRCA": "Breast invasive carcinoma",
    "CESC": "Cervical carcinoma",
    "CHOL": "Cholangiocarcinoma",
    "COAD": "Colon adenocarcinoma",
    "COADREAD": "Colorectal adenocarcinoma",
    "DLBC": "Diffuse large B-cell lymphoma",
    "ESCA": "Oesophageal carcinoma",
    "GBM": "Glioblastoma",
    "HNSC": "Head and neck squamous cell carcinoma",
    "KICH": "Kidney chromophobe carcinoma",
    "KIRC": "Kidney clear cell carcinoma",
    "KIRP": "Kidney papillary cell carcinoma",
    "LAML": "Acute myeloid leukaemia",
    "LGG": "Lower-grade glioma",
    "LIHC": "Hepatocellular carcinoma",
    "LUAD": "Lung adenocarcinoma",
    "LUSC": "Lung squamous cell carcinoma",
    "MESO": "Mesothelioma",
    "NORMAL": "Normal tissue",
    "OV": "Ovarian serous carcinoma",
    "PAAD": "Pancreatic adenocarcinoma",
    "PCPG": "Phaeochromocytoma or paraganglioma",
    "PRAD": "Prostate adenocarcinoma",
    "READ": "Rectal adenocarcinoma",
    "SARC": "Sarcoma",
    "SKCM": "Skin melanoma",
    "STAD": "Stomach adenocarcinoma",
    "TGCT": "Testicular germ cell tumour",
    "THCA": "Thyroid carcinoma",
    "THYM": "Thymoma",
    "UCEC": "Endometrial carcinoma",
    "UCS": "Uterine carcinosarcoma",
    "UVM": "Uveal melanoma",
}
# Cancers that reach a tumour board and have no TCGA study.
OTHER_CANCERS = (
    "Small cell lung carcinoma",
    "Neuroendocrine tumours",
    "Salivary gland carcinoma",
    "Gallbladder carcinoma",
    "Squamous carcinoma of the skin or anus",
    "Gastrointestinal stromal tumour",
    "Meningioma",
    "Other lymphomas, leukaemias and myeloma",
    "Cancers of childhood",
)
_COLORECTAL = {"COAD", "READ", "COADREAD"}


def is_normal(label: str | None) -> bool:
    """Whether a label stands for normal tissue."""
    return label is not None and label.upper() == "NORMAL"


def are_tcga_codes(labels: Iterable[str]) -> bool:
    """Whether all labels are TCGA's, and more than one is a tumour's: elsewhere "BRCA" may be a mutation and
    "ACC" an adenoid cystic carcinoma."""
    codes = {label.upper() for label in labels}
    return codes <= set(TCGA_NAMES) and len(codes - {"NORMAL"}) > 1


def unnamed_types(labels: Collection[str]) -> tuple[str, ...]:
    """The cancers that a model of TCGA's tumour types lacks, by name."""
    if not are_tcga_codes(labels):
        return ()
    known = {label.upper() for label in labels} | {"NORMAL"}
    known |= _COLORECTAL if known & _COLORECTAL else _COLORECTAL - {"COADREAD"}
    return (*sorted(name for code, name in TCGA_NAMES.items() if code not in known), *OTHER_CANCERS)


def full_names(labels: Collection[str]) -> dict[str, str]:
    """Each label's name. TCGA's codes are spelt out.

    >>> full_names(["LUAD", "LUSC"])["LUAD"], full_names(["BRCA", "sporadic"])["BRCA"]
    ('Lung adenocarcinoma', 'BRCA')
    """
    tcga = are_tcga_codes(labels)
    return {label: TCGA_NAMES[label.upper()] if tcga else label for label in labels}
