"""Files that people take for expression tables, by how they start, and what to give in their place."""

import re

from graphgonet_core.errors import InputError

_FROM_THE_LABORATORY = "Ask the laboratory for the table of counts or TPM, with a row for each gene."
_QUANTIFY = "Quantify it with a tool such as salmon or featureCounts, and give that tool's table."
_KINDS = (
    (rb"%PDF", "a PDF document", _FROM_THE_LABORATORY),
    (
        rb"RD[XAB][23]\n|[XB]\n(\0\0\0[\x02\x03]|[\x02\x03]\0\0\0)|A\n[23]\n\d+\n",
        "an R data file (RDS or RData)",
        'In R, save the counts as a table, as with write.csv(assay(x), "counts.csv"), and give that.',
    ),
    (
        rb"\xfd7zXZ\0|BZh\d1AY|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a",
        "packed with xz, bzip2, zstd, 7-Zip or RAR",
        "Unpack it. If it is an R data file, save the counts from R with write.csv.",
    ),
    (rb"BAM\x01|CRAM[\x02-\x04]|@(HD|SQ)\t", "a file of aligned reads", _QUANTIFY),
    (rb"@[^\n]+\n[ACGTN]{20,}\r?\n\+|>[^\n]+\n[ACGTNacgtn]{20}", "a file of sequences", _QUANTIFY),
    (rb"##fileformat=VCF", "a VCF file of variants", _FROM_THE_LABORATORY),
    (
        rb"\[CEL\]|@\0\0\0\x04\0\0\0|;\x01\0\0\0|IDAT",
        "a microarray's raw scan",
        "Summarise it to probe sets, as with RMA, and give that table.",
    ),
    (
        rb"%%MatrixMarket",
        "a Matrix Market file, which names neither genes nor samples",
        "Save it with its names as h5ad or as a table.",
    ),
    (rb"\^(DATABASE|SERIES) =", "a GEO SOFT file", "Give the series matrix, or the series' table of counts."),
    (rb"\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*", "a picture", _FROM_THE_LABORATORY),
    (rb"(?s)PK\x03\x04.*(word/|ppt/)|\{\\rtf", "a document", _FROM_THE_LABORATORY),
    (
        rb"(?i)\s*<(!doctype html|html)",
        "a web page",
        "If it was to be a download, sign in and download the file itself again.",
    ),
)


def refuse_other_files(name: str, start: bytes) -> None:
    """Refuse a file whose first bytes show that it is not a table."""
    for pattern, kind, advice in _KINDS:
        if re.match(pattern, start):
            raise InputError(f"{name} is {kind}, not a table of expression. {advice}", kind="not_expression")
