"""The human genes, and every way of naming them."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from graphgonet_core.locations import KNOWLEDGE

UNKNOWN = "not recognised"
FORMER, ALIAS = "former symbol", "alias"
_SYMBOL = r"^(?:GENE[-:])?(?P<key>[^|\s]+)(?:\s*\|.*| \(.*\))?$"

# In order of trust: the kind of id, where it is in the upper-cased text, and the columns that list it.
_KINDS = (
    ("Ensembl gene", r"(?P<key>ENSGR?\d{10,11})", ("ensembl_gene_id", "ncbi_ensembl_ids_2026")),
    ("transcript", r"(?P<key>ENST\d{11}|\b[NX][MR]_\d+)", ("transcript_id",)),
    ("Entrez", r"(?:^|\||\(|^LOC|^GENEID:)(?P<key>\d+)(?:\.0+|\))?$", ("entrez_id",)),
    ("HGNC", r"^(?P<key>HGNC:\d+)$", ("hgnc_id",)),
    ("symbol", _SYMBOL, ("symbol", "ncbi_symbol_2026")),
    (FORMER, _SYMBOL, ("prev_symbols",)),
    ("UniProt", r"^(?:UNIPROTKB:)?(?P<key>[A-Z]\d[A-Z\d]{3}\d(?:[A-Z\d]{4})?)(?:-\d+)?$", ("uniprot_ids",)),
    (ALIAS, _SYMBOL, ("alias_symbols", "ncbi_aliases_2026")),
)


@cache
def gene_table() -> pd.DataFrame:
    """Each gene's `symbol`, `name`, transcript `length` (NaN if unknown) and `coding`, by Entrez id.

    >>> gene_table().loc["7157", "symbol"]
    'TP53'
    """
    coding = pc.or_kleene(
        pc.equal(_column("locus_type"), "gene with protein product"),
        pc.equal(_column("ncbi_gene_type"), "protein-coding"),
    )
    columns = {
        "gene": _column("entrez_id"),
        "symbol": _column("symbol"),
        "name": _column("name"),
        "length": _column("transcript_length").cast(pa.float64()),
        "coding": coding.fill_null(False),
    }
    return pa.table(columns).to_pandas(deduplicate_objects=False).set_index("gene")


def resolve_genes(ids: Sequence[str]) -> np.ndarray:
    """The Entrez id for each identifier, or None where it names no gene or several.

    >>> resolve_genes(["tp53", "ENSG00000141510.18", "P04637", "MSTRG.5|SEPT9", "nonsense"]).tolist()
    ['7157', '7157', '7157', '10801', None]
    """
    rows, _ = find_genes(pa.array(ids, pa.string(), from_pandas=True))
    return np.append(gene_table().index.to_numpy(), [None])[rows]


def find_genes(ids: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Each identifier's row in `gene_table` (-1 for none), and the kind of id that it was taken for."""
    rows = np.full(len(ids), -1)
    how = np.repeat(np.array([UNKNOWN], dtype=object), len(ids))
    texts = pc.ascii_upper(pc.utf8_trim(ids.fill_null(""), " \t\r\n\xa0\"'"))
    waiting = np.arange(len(ids))
    for kind, pattern, columns in _KINDS:
        keys = pc.struct_field(pc.extract_regex(texts, pattern), "key")
        if keys.null_count == len(keys):
            continue
        if kind == "Ensembl gene":
            keys = pc.replace_substring(keys, "R", "0")  # old GENCODE's copies on the Y chromosome
        elif pattern == _SYMBOL:
            keys = pc.replace_substring(keys, ".", "-")  # R's column names: HLA.A
        known, their_rows = _lookup(columns)
        if len(keys) < len(known) / 4:  # Arrow hashes its value set afresh at each call, so keep that short
            present = pc.is_in(known, value_set=keys).to_numpy(zero_copy_only=False)
            known, their_rows = known.filter(present), their_rows[np.append(present, True)]
        found = their_rows[pc.index_in(keys, value_set=known).fill_null(-1).to_numpy()]
        rows[waiting] = np.maximum(found, -1)
        how[waiting[found >= 0]] = kind
        how[waiting[found == -2]] = f"{kind} of several genes"
        unsettled = found == -1
        if kind == "Ensembl gene":  # a bare Ensembl id can be nothing else
            unsettled &= ~pc.match_substring_regex(texts, r"^ENSG[\d.]+$").to_numpy(zero_copy_only=False)
        waiting, texts = waiting[unsettled], texts.filter(unsettled)
        if not len(waiting):
            return rows, how
    # An assembler's own id, or a retired one, with the gene after it: MSTRG.5|TP53.
    paired = pc.match_substring(texts, "|").to_numpy(zero_copy_only=False)
    if paired.any():
        rows[waiting[paired]], how[waiting[paired]] = find_genes(
            pc.replace_substring_regex(texts.filter(paired), r"(?s)^.*\|", "")
        )
    return rows, how


@cache
def _column(name: str) -> pa.Array:
    return pq.ParquetFile(KNOWLEDGE / "genes.parquet").read([name])[name].combine_chunks()


@cache
def _lookup(columns: tuple[str, ...]) -> tuple[pa.Array, np.ndarray]:
    """Keys and their gene rows: -2 for a key that several genes share, and a last -1 for no key.

    The first column overrules the second.
    """
    if columns == ("transcript_id",):
        table = pq.ParquetFile(KNOWLEDGE / "transcripts.parquet").read()
        rows = pc.index_in(table["entrez_id"], value_set=_column("entrez_id").cast(pa.int32()))
        return table["transcript_id"].combine_chunks(), np.append(rows.fill_null(-1).to_numpy(), -1)
    keys, owners = [], []
    for column in columns:
        lists = pc.split_pattern(pc.replace_substring(pc.ascii_upper(_column(column)), ".", "-"), "|")
        names, rows = lists.flatten().dictionary_encode(), pc.list_parent_indices(lists).to_numpy()
        codes = names.indices.to_numpy()
        owner = np.empty(len(names.dictionary), dtype=np.int64)
        owner[codes] = rows
        owner[codes[owner[codes] != rows]] = -2
        keys.append(names.dictionary)
        owners.append(owner)
    return pa.concat_arrays(keys), np.concatenate([*owners, [-1]])
