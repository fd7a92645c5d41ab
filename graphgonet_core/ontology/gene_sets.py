"""Collections of gene sets as ontologies: the shipped cell types and hallmarks, and any GMT file."""

import pandas as pd

from graphgonet_core.errors import InputError
from graphgonet_core.io.sources import Source, digest, source_name
from graphgonet_core.locations import KNOWLEDGE
from graphgonet_core.ontology.annotations import read_annotations
from graphgonet_core.ontology.files import stream_rows
from graphgonet_core.ontology.hierarchy import Hierarchy, term_key
from graphgonet_core.ontology.links import usable_links
from graphgonet_core.ontology.terms import Ontology

# By the name that `load_ontology` takes: the title, the version, the table of terms and their genes.
SHIPPED_SETS = {
    "cell-types": ("cell types", "Human Protein Atlas", "cell_types.tsv", "cell_type_genes.tsv.gz"),
    "hallmarks": ("hallmarks", "MSigDB 7.5.1", "hallmarks.tsv", "hallmarks.gmt.gz"),
}


def shipped_gene_sets(name: str) -> Ontology:
    title, version, terms_file, genes_file = SHIPPED_SETS[name]
    table = pd.read_csv(KNOWLEDGE / terms_file, sep="\t", index_col="term").sort_index()
    edges = table["parent"].dropna().rename_axis("child").reset_index()
    hierarchy = Hierarchy(title, version, table[["name", "definition"]], edges)
    current = {term_key(term): term for term in table.index}
    found = read_annotations(KNOWLEDGE / genes_file, current)
    links, _ = usable_links(found, hierarchy, current, (), genes_file)
    return Ontology(title, version, hierarchy.terms, edges, links)


def is_gmt(source: Source | str) -> bool:
    return ".gmt" in source_name(source).lower()


def flat_hierarchy(source: Source) -> Hierarchy:
    """The sets of a GMT file as terms side by side, under a root that is named after the file."""
    file = source_name(source)
    names = (row[0].strip() for row in stream_rows(source) if any(row[1:]) and not row[0].startswith("#"))
    sets = sorted({term_key(name): name for name in names if name}.values())
    if not sets:
        raise InputError(f"{file} has no gene sets. It needs a name, a description and genes on each row.")
    ids = pd.Index([*sets, file], name="term")
    terms = pd.DataFrame({"name": ids, "definition": "", "namespace": ""}, index=ids)
    edges = pd.DataFrame({"child": sets, "parent": file})
    return Hierarchy(file, f"sha256 {digest(source)[:12]}", terms, edges)
