"""UCSC Xena's pan-cancer files as a matrix of counts and a labels file."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from rich.console import Console

from graphgonet_core.genes.table import gene_table, resolve_genes
from graphgonet_core.io.tables import open_text, read_table

# Xena's name for each study, with its TCGA code and the tissue that it arises in.
# Colon and rectum are one type, as in the demo model: expression does not tell them apart.
STUDIES = {
    "acute myeloid leukemia": ("LAML", "blood"),
    "adrenocortical cancer": ("ACC", "adrenal gland"),
    "bladder urothelial carcinoma": ("BLCA", "bladder"),
    "brain lower grade glioma": ("LGG", "brain"),
    "breast invasive carcinoma": ("BRCA", "breast"),
    "cervical & endocervical cancer": ("CESC", "cervix"),
    "cholangiocarcinoma": ("CHOL", "bile duct"),
    "colon adenocarcinoma": ("COADREAD", "colorectum"),
    "diffuse large b-cell lymphoma": ("DLBC", "lymphoid"),
    "esophageal carcinoma": ("ESCA", "oesophagus"),
    "glioblastoma multiforme": ("GBM", "brain"),
    "head & neck squamous cell carcinoma": ("HNSC", "head and neck"),
    "kidney chromophobe": ("KICH", "kidney"),
    "kidney clear cell carcinoma": ("KIRC", "kidney"),
    "kidney papillary cell carcinoma": ("KIRP", "kidney"),
    "liver hepatocellular carcinoma": ("LIHC", "liver"),
    "lung adenocarcinoma": ("LUAD", "lung"),
    "lung squamous cell carcinoma": ("LUSC", "lung"),
    "mesothelioma": ("MESO", "pleura"),
    "ovarian serous cystadenocarcinoma": ("OV", "ovary"),
    "pancreatic adenocarcinoma": ("PAAD", "pancreas"),
    "pheochromocytoma & paraganglioma": ("PCPG", "adrenal gland"),
    "prostate adenocarcinoma": ("PRAD", "prostate"),
    "rectum adenocarcinoma": ("COADREAD", "colorectum"),
    "sarcoma": ("SARC", "soft tissue"),
    "skin cutaneous melanoma": ("SKCM", "skin"),
    "stomach adenocarcinoma": ("STAD", "stomach"),
    "testicular germ cell tumor": ("TGCT", "testis"),
    "thymoma": ("THYM", "thymus"),
    "thyroid carcinoma": ("THCA", "thyroid"),
    "uterine carcinosarcoma": ("UCS", "uterus"),
    "uterine corpus endometrioid carcinoma": ("UCEC", "uterus"),
    "uveal melanoma": ("UVM", "eye"),
}
_BLOCK_CHARACTERS = 2**25


def convert_tcga(downloads: list[Path], products: list[Path]) -> None:
    """Keep the protein-coding genes of tumours and solid normals, and undo Xena's log2(count + 1)."""
    (phenotypes, matrix), (expression_file, labels_file) = downloads, products
    labels = _labels(phenotypes)
    with Console(stderr=True).status("Converting the matrix"), open_text(matrix) as text:
        samples = pd.Index(text.readline().rstrip("\n").split("\t"))
        columns = np.flatnonzero(samples.isin(labels.index) & ~samples.duplicated())
        if not len(columns):
            raise ValueError("no sample has both expression values and a diagnosis.")
        blocks = iter(lambda: text.readlines(_BLOCK_CHARACTERS), [])
        genes, counts = zip(*_coding_counts(blocks, columns), strict=True)
    # The columns are views of the blocks, so the matrix is held only once.
    table = {"gene": pa.array(np.concatenate(genes))} | {
        sample: pa.chunked_array([block[row] for block in counts])
        for row, sample in enumerate(samples[columns])
    }
    pq.write_table(pa.table(table), expression_file, compression="zstd", use_dictionary=False)
    labels.loc[samples[columns]].to_csv(labels_file, sep="\t", index_label="sample")


def _labels(path: Path) -> pd.DataFrame:
    table = read_table(path).drop_duplicates("sample").set_index("sample")
    # A barcode's sample type: 01 to 09 are tumours, 11 is solid normal tissue.
    table = table[table.index.str.fullmatch(r"TCGA-\w\w-\w{4}-(0\d|11)") & (table["_primary_disease"] != "")]
    studies = [STUDIES[disease.lower()] for disease in table["_primary_disease"]]
    labels = pd.DataFrame(studies, table.index, ["label", "tissue"])
    labels.loc[labels.index.str.endswith("-11"), "label"] = "NORMAL"
    return labels.assign(patient=labels.index.str[:12])[["label", "patient", "tissue"]]


def _coding_counts(
    blocks: Iterator[list[str]], columns: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each block's coding genes and their counts, samples x genes. The other lines are never parsed."""
    coding = gene_table().query("coding").index
    for lines in blocks:
        ids = [line[: line.find("\t")] for line in lines]
        kept = np.flatnonzero(pd.Index(resolve_genes(ids)).isin(coding))
        if len(kept):
            logs = np.loadtxt([lines[row] for row in kept], delimiter="\t", usecols=columns.tolist(), ndmin=2)
            yield np.array(ids)[kept], np.rint(np.exp2(logs.T) - 1).astype(np.float32, order="C")
