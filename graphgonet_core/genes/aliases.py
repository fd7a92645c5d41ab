"""Every gene that goes by a name. A file's rows need one gene each; a person who searches can choose."""

from functools import cache

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from graphgonet_core.locations import KNOWLEDGE

_COLUMNS = ["name", "prev_symbols", "alias_symbols", "ncbi_aliases_2026"]
_PUNCTUATION = r"[^a-z0-9|]"


def gene_names(gene: str) -> list[str]:
    """The full name of the gene with this Entrez id, then its former symbols and aliases. Empty if unknown.

    >>> gene_names("7157")[0], "p53" in gene_names("7157")
    ('tumor protein p53', True)
    """
    genes, names, _ = _names()
    return names[genes.get_loc(gene)].as_py().split("|") if gene in genes else []


def genes_called(name: str) -> dict[str, str]:
    """The genes with `name` among their `gene_names`, whatever its case and punctuation, and their spelling of it.

    >>> genes_called("her-2")
    {'2064': 'HER-2'}
    """
    genes, _, keys = _names()
    key = _keys(pa.array([name.replace("|", "")]))[0].as_py()
    if not key or not name.isascii():
        return {}
    found = {}
    for row in pc.indices_nonzero(pc.match_substring(keys, key)).to_pylist():
        own = zip(keys[row].as_py().split("|"), gene_names(genes[row]), strict=True)
        if spellings := [spelling for own_key, spelling in own if own_key == key]:
            found[genes[row]] = min(spellings, key=lambda spelling: spelling.lower() != name.lower())
    return found


def _keys(names: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(pc.ascii_lower(names), _PUNCTUATION, "")


@cache
def _names() -> tuple[pd.Index, pa.Array, pa.Array]:
    """Entrez ids, each gene's names with "|" between them, and the same without case or punctuation."""
    table = pq.ParquetFile(KNOWLEDGE / "genes.parquet").read(["entrez_id", *_COLUMNS])
    columns = [table[column].combine_chunks().cast(pa.string()) for column in _COLUMNS]
    names = pc.binary_join_element_wise(*columns, "|", null_handling="replace")
    return pd.Index(table["entrez_id"].to_pylist()), names, _keys(names)
