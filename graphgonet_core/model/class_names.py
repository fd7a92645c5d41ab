"""Full names for TCGA's study codes."""

from collections.abc import Iterable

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


def full_names(labels: Iterable[str]) -> dict[str, str]:
    """Each label's name. Codes are spelt out only when all are TCGA's, and more than one is a tumour's:
    elsewhere "BRCA" may be a mutation and "ACC" an adenoid cystic carcinoma.

    >>> full_names(["LUAD", "LUSC"])["LUAD"], full_names(["BRCA", "sporadic"])["BRCA"]
    ('Lung adenocarcinoma', 'BRCA')
    """
    codes = {label: label.upper() for label in labels}
    tcga = set(codes.values()) <= set(TCGA_NAMES) and len(set(codes.values()) - {"NORMAL"}) > 1
    return {label: TCGA_NAMES[code] if tcga else label for label, code in codes.items()}
