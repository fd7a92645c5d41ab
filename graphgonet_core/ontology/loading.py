"""From a name or from files to an `Ontology`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from graphgonet_core.errors import InputError
from graphgonet_core.fetch import RESOURCES
from graphgonet_core.io.sources import Source, listing, source_name
from graphgonet_core.io.tables import MISSING, heading
from graphgonet_core.locations import KNOWLEDGE
from graphgonet_core.ontology.annotations import read_annotations
from graphgonet_core.ontology.edge_list import read_edge_list
from graphgonet_core.ontology.files import head, stream_rows, unzipped, whole_text
from graphgonet_core.ontology.gene_sets import SHIPPED_SETS, flat_hierarchy, is_gmt, shipped_gene_sets
from graphgonet_core.ontology.hierarchy import Hierarchy, term_key
from graphgonet_core.ontology.links import usable_links
from graphgonet_core.ontology.obo import USUAL_RELATIONS, is_obo, read_obo
from graphgonet_core.ontology.pruning import pruned
from graphgonet_core.ontology.terms import Ontology, join_ontologies

_BRANCHES = {"bp": "biological_process", "mf": "molecular_function", "cc": "cellular_component"}
_SHIPPED_TERMS, _SHIPPED_GENES = KNOWLEDGE / "go-basic.obo.gz", KNOWLEDGE / "gene2go.tsv.gz"

_FETCHED = (*(f"current-{branch}" for branch in _BRANCHES), "reactome")

ONTOLOGY_NAMES = ("default", *_BRANCHES, *SHIPPED_SETS, *_FETCHED)


def load_ontology(
    ontology: Source | str = "default",
    annotations: Source | None = None,
    *,
    namespace: str | None = None,
    names: Source | None = None,
    relations: Sequence[str] = USUAL_RELATIONS,
    exclude_evidence: Sequence[str] = (),
) -> Ontology:
    """Read a hierarchy of terms and their human genes. Files are recognised by their content.

    Args:
        ontology: "default" joins the Gene Ontology's biological processes with cell types and hallmarks,
            and prunes the names that mislead about a tissue; the other arguments then apply to its
            Gene Ontology. "bp", "mf", "cc", "cell-types" or "hallmarks" is one shipped part, whole.
            "current-bp", "current-mf", "current-cc" or "reactome" is what `graphgonet fetch` has
            downloaded. Or give an OBO file, Reactome's relation file, an edge list, or a .gmt file alone.
        annotations: a GAF, gene2go, GMT or Reactome mapping file. The Gene Ontology has a default.
        namespace: the part of an OBO file to keep, or "all". By default "bp" of the Gene Ontology,
            and all of any other.
        names: a table of term ids and names, such as ReactomePathways.txt.
        relations: the OBO relations that make an edge. Where they form a cycle, the later one gives way.
        exclude_evidence: evidence codes to leave out, such as "IEA".
    """
    name = ontology.lower() if isinstance(ontology, str) else ""
    if name == "default":
        gene_ontology = load_ontology(
            "bp",
            annotations,
            namespace=namespace,
            names=names,
            relations=relations,
            exclude_evidence=exclude_evidence,
        )
        return pruned(join_ontologies(gene_ontology, *map(shipped_gene_sets, SHIPPED_SETS)))
    if name in SHIPPED_SETS:
        if annotations or namespace or names or exclude_evidence:
            raise InputError(f"{name} has its own genes and names, and no namespaces or evidence codes.")
        return shipped_gene_sets(name)
    if name in ONTOLOGY_NAMES:
        ontology, own_annotations, *own_names = (
            [_SHIPPED_TERMS, _SHIPPED_GENES] if name in _BRANCHES else _fetched(name)
        )
        annotations, names = annotations or own_annotations, names or next(iter(own_names), None)
        namespace = namespace or _BRANCHES.get(name.removeprefix("current-"))
    if annotations is None and is_gmt(ontology):
        hierarchy, annotations = flat_hierarchy(unzipped(ontology)), ontology
    else:
        hierarchy = _read_hierarchy(ontology, relations)
    if annotations is None and not hierarchy.is_go:
        raise InputError(
            f"{source_name(ontology)} has no genes. Give a GAF or GMT file of annotations with it."
        )
    annotations = unzipped(annotations or _SHIPPED_GENES)
    current = {term_key(old): new for old, new in hierarchy.aliases.items() if new in hierarchy.terms.index}
    current |= {term_key(term): term for term in hierarchy.terms.index}
    hierarchy = _part(hierarchy, namespace)
    found = read_annotations(annotations, current)
    links, notes = usable_links(found, hierarchy, current, exclude_evidence, source_name(annotations))

    terms = hierarchy.terms[["name", "definition"]].copy()
    descriptions = _by_term(found.descriptions, current, terms.index[terms["name"] == terms.index])
    # A description names a term whose id is a code, and defines one whose id is a name already.
    coded = descriptions.index.str.fullmatch(r"\S*\d")
    terms.update(pd.DataFrame({"name": descriptions[coded], "definition": descriptions[~coded]}))
    if names is not None:
        terms.update(_read_names(names, current, terms.index))
    edges = hierarchy.edges.sort_values(["child", "parent"], ignore_index=True)
    return Ontology(hierarchy.name, hierarchy.version, terms, edges, links, (*hierarchy.notes, *notes))


def load_ontologies(
    ontologies: Sequence[Source | str], annotations: Sequence[Source] = (), **options: Any
) -> Ontology:
    """Load one ontology, or several and join them, from the values of a command's repeated options.

    With several, `annotations` go in order to those that are hierarchy files, and `options` to the first.
    """
    ontologies = ontologies or ["default"]
    takers = [
        position
        for position, ontology in enumerate(ontologies)
        if len(ontologies) == 1 or not (str(ontology).lower() in ONTOLOGY_NAMES or is_gmt(ontology))
    ]
    if annotations and len(annotations) != len(takers):
        raise InputError(
            f"Give one file of annotations for each hierarchy file, in the same order: {len(takers)} in all, "
            f"not {len(annotations)}. Named ontologies and GMT files have their own genes."
        )
    own = dict(zip(takers, annotations, strict=False))
    first = load_ontology(ontologies[0], own.get(0), **options)
    others = [
        load_ontology(ontologies[position], own.get(position)) for position in range(1, len(ontologies))
    ]
    return join_ontologies(first, *others)


def _fetched(name: str) -> Sequence[Source]:
    resource = "reactome" if name == "reactome" else "go"
    paths = RESOURCES[resource].paths
    if not all(path.is_file() for path in paths):
        raise InputError(f"{name} has not been downloaded. Run `graphgonet fetch {resource}` first.")
    return paths


def _read_hierarchy(source: Source, relations: Sequence[str]) -> Hierarchy:
    try:
        source = unzipped(source)
    except InputError as error:
        if isinstance(source, str) and re.fullmatch(r"[\w-]+", source):
            raise InputError(
                f"{error} An ontology is a file, or one of {', '.join(ONTOLOGY_NAMES)}."
            ) from None
        raise
    if is_obo(head(source)):
        return read_obo(whole_text(source), source_name(source), relations)
    return read_edge_list(source)


def _part(hierarchy: Hierarchy, namespace: str | None) -> Hierarchy:
    """The terms of one namespace, and the edges among them."""
    spaces = {heading(space): space for space in hierarchy.terms["namespace"].unique() if space}
    wanted = heading(namespace or (_BRANCHES["bp"] if _BRANCHES["bp"] in spaces else "all"))
    if wanted == "all":
        return hierarchy
    if (space := spaces.get(_BRANCHES.get(wanted, wanted))) is None:
        raise InputError(
            f"{hierarchy.name} has no namespace {namespace}. Choose {listing(['all', *spaces])}."
        )
    terms = hierarchy.terms[hierarchy.terms["namespace"] == space]
    edges = hierarchy.edges[hierarchy.edges.isin(set(terms.index)).all(axis=1)]
    return replace(hierarchy, name=f"{hierarchy.name} {space.replace('_', ' ')}", terms=terms, edges=edges)


def _read_names(source: Source, current: Mapping[str, str], terms: pd.Index) -> pd.Series:
    names = _by_term(
        {row[0]: row[1] for row in stream_rows(unzipped(source)) if len(row) > 1}, current, terms
    )
    if names.empty:
        raise InputError(
            f"{source_name(source)} names none of the terms. It needs ids, then names, in two columns."
        )
    return names.rename("name")


def _by_term(texts: Mapping[str, str], current: Mapping[str, str], terms: pd.Index) -> pd.Series:
    """The texts that say something about one of `terms`, under its own spelling."""
    found = {
        current[key]: text.strip()
        for term, text in texts.items()
        if current.get(key := term_key(term)) in terms
        and text.strip().casefold() not in MISSING
        and "://" not in text
    }
    return pd.Series(found.values(), pd.Index(found, dtype=object), dtype=object)
