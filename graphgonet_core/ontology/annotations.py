"""Which human genes belong to which terms: GAF, gene2go, Reactome's mappings and GMT."""

import re
from collections.abc import Container
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa

from graphgonet_core.errors import InputError
from graphgonet_core.genes.table import ALIAS, FORMER, find_genes, resolve_genes
from graphgonet_core.io.sources import Source, listing, source_name
from graphgonet_core.io.tables import MISSING
from graphgonet_core.ontology.files import head, stream_rows
from graphgonet_core.ontology.hierarchy import term_key

HUMAN = "9606"


@dataclass(frozen=True)
class Annotations:
    """`links` has a `term`, a `gene` as the file names it and, in some formats, `evidence` and a `qualifier`.

    `entrez` leads from those names to Entrez ids, unless they are such ids already.
    """

    links: pd.DataFrame
    entrez: pd.Series | None = None
    descriptions: dict[str, str] = field(default_factory=dict)


def read_annotations(source: Source, terms: Container[str]) -> Annotations:
    """Recognise the format by its content. `terms` are the hierarchy's ids, by `term_key`."""
    start = head(source)
    try:
        if re.search(r"^\W*gaf-version|\ttaxon:\d", start, re.MULTILINE):
            found = _read_gaf(source)
        elif re.search(r"^\W*(tax_id\W+GeneID|\d+\W+\d+\W+GO:\d)", start, re.MULTILINE | re.IGNORECASE):
            found = _read_gene2go(source)
        elif re.search(r"\tR-[A-Z]{3}-\d+\thttps?://", start):
            found = _read_reactome_mapping(source)
        else:
            return _read_gene_sets(source, terms)
    except IndexError:
        raise InputError(
            f"{source_name(source)} has a row with too few columns. It may be cut short."
        ) from None
    if found.links.empty:
        raise InputError(f"{source_name(source)} has no annotations of human genes (taxon {HUMAN}).")
    return found


def _read_gaf(source: Source) -> Annotations:
    """https://geneontology.org/docs/go-annotation-file-gaf-format-2.2/"""
    rows = [
        (row[4], row[1], row[6], row[3], row[2])
        for row in stream_rows(source, f":{HUMAN}", quotes=False)
        # A second taxon is the host or the pathogen that the gene acts on.
        if row[12].partition("|")[0].endswith(f":{HUMAN}")
    ]
    links = pd.DataFrame(rows, columns=["term", "gene", "evidence", "qualifier", "symbol"])
    products = links.drop_duplicates("gene")
    by_id, by_symbol = (resolve_genes(products[column].tolist()) for column in ("gene", "symbol"))
    return Annotations(links, pd.Series(np.where(pd.isna(by_id), by_symbol, by_id), products["gene"]))


def _read_gene2go(source: Source) -> Annotations:
    rows = [(row[2], row[1], row[3], row[4]) for row in stream_rows(source, HUMAN) if row[0].strip() == HUMAN]
    return Annotations(pd.DataFrame(rows, columns=["term", "gene", "evidence", "qualifier"]))


def _read_reactome_mapping(source: Source) -> Annotations:
    """NCBI2Reactome.txt and its like: a gene, a pathway, its address, its name, the evidence, the species."""
    rows = [(row[1], row[0], row[4], row[3]) for row in stream_rows(source, "R-HSA-", quotes=False)]
    links = pd.DataFrame(rows, columns=["term", "gene", "evidence", "name"])
    return Annotations(links, _entrez(links["gene"]), dict(zip(links["term"], links["name"], strict=True)))


def _read_gene_sets(source: Source, terms: Container[str]) -> Annotations:
    """GMT, with the term in the first column or, as in Reactome's, the second; or one term and gene a row."""
    rows = [[cell.strip() for cell in row] for row in stream_rows(source)]
    rows = [row for row in rows if any(row[1:]) and not row[0].startswith("#")]
    matches = [sum(term_key(row[column]) in terms for row in rows) for column in (0, 1)]
    if not any(matches):
        raise InputError(
            f"{source_name(source)} names none of the hierarchy's terms"
            + (f"; its rows start {listing((row[0] for row in rows), 3)}" if rows else "")
            + ". It should be a GAF, gene2go or GMT file with the same term ids."
        )
    own = int(matches[1] > matches[0])
    ids, seconds = [row[own] for row in rows], [row[1 - own] for row in rows]
    descriptions = {}
    if all(not any(row[2:]) for row in rows) or (len(set(ids)) < len(ids) * 0.8 and _are_genes(seconds)):
        members = [[gene] for gene in seconds]
    elif ids != seconds and _are_genes([text for text in seconds if not text.isdigit()]):  # no descriptions
        members = [[gene, *row[2:]] for gene, row in zip(seconds, rows, strict=True)]
    else:
        members, descriptions = [row[2:] for row in rows], dict(zip(ids, seconds, strict=True))
    pairs = [
        (term, gene)
        for term, genes in zip(ids, members, strict=True)
        for gene in genes
        if gene.casefold() not in MISSING
    ]
    links = pd.DataFrame(pairs, columns=["term", "gene"])
    entrez = _entrez(links["gene"])
    if own and links["term"].str.startswith("R-HSA-").any():
        entrez = entrez.mask(_may_be_a_pathogens(entrez.index))
    return Annotations(links, entrez, descriptions)


def _may_be_a_pathogens(names: pd.Index) -> np.ndarray:
    """Reactome's sets mix in genes such as HIV's tat, influenza's NP and herpes' UL2, all human names too."""
    how = find_genes(pa.array(names, pa.string()))[1]
    return np.asarray((how == ALIAS) | names.str.match("[a-z]") | ((how == FORMER) & (names.str.len() < 3)))


def _are_genes(texts: list[str]) -> bool:
    distinct = [text for text in set(texts) if text.casefold() not in MISSING and " " not in text]
    return len(distinct) > 1 and pd.notna(resolve_genes(distinct)).sum() > 0.6 * len(set(texts))


def _entrez(genes: pd.Series) -> pd.Series:
    names = genes.unique().tolist()
    return pd.Series(resolve_genes(names), names)
