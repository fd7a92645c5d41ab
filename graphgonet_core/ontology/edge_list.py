"""Hierarchies as two columns of term ids: plain edge lists, and Reactome's relation file."""

import re

import pandas as pd

from graphgonet_core.errors import InputError
from graphgonet_core.io.sources import Source, digest, source_name
from graphgonet_core.io.tables import MISSING, heading, read_rows
from graphgonet_core.ontology.hierarchy import Hierarchy, refuse_cycles, term_key

_UNDIRECTED_HEADERS = (["source", "target"], ["from", "to"])
_ADD_HEADER = "Add a first row that names the columns `child` and `parent`."


def read_edge_list(source: Source) -> Hierarchy:
    """Read one edge a row. The header says which end is the parent; without one, the graph's shape does."""
    file, rows = source_name(source), read_rows(source)
    header = next(((i, columns) for i, row in enumerate(rows[:50]) if (columns := _named_columns(row))), None)
    if header:
        start, (child, parent) = header
        pairs = [[row[child], row[parent]] for row in rows[start:] if len(row) > max(child, parent)]
        pairs = [pair for pair in pairs if pair != pairs[0]]
    else:
        pairs = [[cell for cell in row if cell] for row in rows if not row[0].startswith("#")]
        if any(len(pair) > 2 for pair in pairs):
            raise InputError(
                f"{file} is neither an OBO file nor a list of edges in two columns. "
                f"Give the hierarchy first and its genes second. For a wider table: {_ADD_HEADER}"
            )
        pairs = [
            pair for pair in pairs if len(pair) == 2 and list(map(heading, pair)) not in _UNDIRECTED_HEADERS
        ]
    spelling: dict[str, str] = {}
    pairs = [[spelling.setdefault(term_key(term), term) for term in pair] for pair in pairs]
    edges = pd.DataFrame(pairs, columns=["child", "parent"])
    edges = edges[~edges.map(str.casefold).isin(MISSING).any(axis=1) & (edges["child"] != edges["parent"])]
    if edges.empty:
        raise InputError(f"{file} has no edges. It needs a child and its parent on each row.")

    reactome = edges["child"].str.fullmatch(r"R-[A-Z]{3}-\d+").mean() > 0.9
    if reactome and (edges := edges[edges["child"].str.startswith("R-HSA-")]).empty:
        raise InputError(f"{file} has no human pathways, whose ids start with R-HSA.")
    notes = []
    if not header:
        parent_first = reactome or _parent_is_first(edges, file)
        if parent_first:
            edges = edges.set_axis(["parent", "child"], axis=1)[["child", "parent"]]
        if not reactome:
            side = "first" if parent_first else "second"
            notes.append(f"{file} does not name its columns; the {side} is taken for the parent.")
    refuse_cycles(edges, file)
    ids = pd.Index(sorted({*edges["child"], *edges["parent"]}), name="term")
    terms = pd.DataFrame({"name": ids, "definition": "", "namespace": ""}, index=ids)
    version = f"sha256 {digest(source)[:12]}"
    return Hierarchy(
        "Reactome" if reactome else file, version, terms, edges.drop_duplicates(), notes=tuple(notes)
    )


def _named_columns(row: list[str]) -> tuple[int, int] | None:
    """Where the child and the parent are, if this row is a header."""

    def find(pattern: str) -> int | None:
        return next((i for i, cell in enumerate(row) if re.fullmatch(pattern, heading(cell))), None)

    parent = find(r"parents?(_?(term|node|pathway))?(_?id)?")
    child = find(r"child(ren)?(_?(term|node|pathway))?(_?id)?")
    child = find(r"(term|node|pathway)(_?id)?|id") if child is None else child
    return None if child is None or parent is None else (child, parent)


def _parent_is_first(edges: pd.DataFrame, file: str) -> bool:
    """A hierarchy has far fewer roots than leaves."""
    first, second = set(edges.iloc[:, 0]), set(edges.iloc[:, 1])
    only_first, only_second = len(first - second), len(second - first)
    if max(only_first, only_second) < 2 * min(only_first, only_second):
        raise InputError(f"It is not clear which column of {file} holds the parents. {_ADD_HEADER}")
    return only_first < only_second
