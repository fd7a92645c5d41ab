"""Common immunohistochemical stains: the gene behind each, and the types whose tumour cells usually show it.

The types are TCGA's codes, and are model-labelled. They only narrow down what a model's own ranges suggest:
in bulk RNA, chromogranin marks pancreatic cancer through the islets beside it, and desmin the prostate's stroma.
"""

from typing import NamedTuple


class Stain(NamedTuple):
    name: str
    gene: str
    types: str = ""  # codes, parted by spaces

    def marks(self, code: str) -> bool:
        return code.upper() in self.types.split()


_BOWEL = "COAD READ COADREAD"
_SQUAMOUS = "LUSC HNSC ESCA CESC"

# In the order in which a panel is read.
USUAL_STAINS = (
    Stain("CK7", "KRT7", "LUAD BRCA PAAD CHOL OV UCEC BLCA THCA KIRP KICH MESO"),
    Stain("CK20", "KRT20", f"{_BOWEL} BLCA"),
    Stain("p63", "TP63", f"{_SQUAMOUS} BLCA THYM"),
    Stain("TTF-1", "NKX2-1", "LUAD THCA"),
    Stain("Napsin A", "NAPSA", "LUAD KIRP"),
    Stain("CDX2", "CDX2", f"{_BOWEL} STAD"),
    Stain("SATB2", "SATB2", _BOWEL),
    Stain("GATA3", "GATA3", "BRCA BLCA PCPG"),
    Stain("ER", "ESR1", "BRCA OV UCEC"),
    Stain("PR", "PGR", "BRCA UCEC"),
    Stain("HER2", "ERBB2"),
    Stain("PAX8", "PAX8", "KIRC KIRP KICH OV UCEC UCS THCA"),
    Stain("WT1", "WT1", "OV MESO"),
    Stain("NKX3.1", "NKX3-1", "PRAD"),
    Stain("Arginase", "ARG1", "LIHC"),
    Stain("SOX10", "SOX10", "SKCM UVM GBM LGG"),
    Stain("Melan-A", "MLANA", "SKCM UVM"),
    Stain("Synaptophysin", "SYP", "PCPG ACC"),
    Stain("CD45", "PTPRC", "DLBC LAML"),
    Stain("Ki-67", "MKI67"),
)
STAINS = (
    *USUAL_STAINS,
    Stain("CK5", "KRT5", f"{_SQUAMOUS} MESO THYM"),
    Stain("CK19", "KRT19", "CHOL PAAD"),
    Stain("p16", "CDKN2A", "CESC OV UCS"),
    Stain("CEA", "CEACAM5", f"{_BOWEL} STAD PAAD LUAD"),
    Stain("Cadherin-17", "CDH17", f"{_BOWEL} STAD"),
    Stain("TRPS1", "TRPS1", "BRCA"),
    Stain("Mammaglobin", "SCGB2A2", "BRCA"),
    Stain("GCDFP-15", "PIP", "BRCA"),
    Stain("PSA", "KLK3", "PRAD"),
    Stain("AMACR", "AMACR", "PRAD KIRP"),
    Stain("Uroplakin II", "UPK2", "BLCA"),
    Stain("CAIX", "CA9", "KIRC"),
    Stain("CA125", "MUC16", "OV UCEC"),
    Stain("Thyroglobulin", "TG", "THCA"),
    Stain("HepPar-1", "CPS1", "LIHC"),
    Stain("Glypican-3", "GPC3", "LIHC"),
    Stain("SF-1", "NR5A1", "ACC"),
    Stain("Inhibin", "INHA", "ACC"),
    Stain("Chromogranin", "CHGA", "PCPG"),
    Stain("HMB-45", "PMEL", "SKCM UVM"),
    Stain("PRAME", "PRAME", "SKCM"),
    Stain("S100", "S100B", "SKCM UVM GBM LGG"),
    Stain("GFAP", "GFAP", "GBM LGG"),
    Stain("OLIG2", "OLIG2", "GBM LGG"),
    Stain("Calretinin", "CALB2", "MESO ACC"),
    Stain("CD117", "KIT", "KICH LAML TGCT"),
    Stain("DOG1", "ANO1"),
    Stain("Desmin", "DES", "SARC"),
    Stain("SALL4", "SALL4", "TGCT"),
    Stain("CD3", "CD3D"),
    Stain("CD20", "MS4A1", "DLBC"),
    Stain("CD79a", "CD79A", "DLBC"),
    Stain("CD34", "CD34", "LAML"),
    Stain("MPO", "MPO", "LAML"),
)
