"""Read a gene network: any edge list, or STRING's own download."""

import math
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv
from scipy import sparse

from graphgonet_core.errors import InputError
from graphgonet_core.genes.identifiers import check_species, is_counter, matches
from graphgonet_core.genes.table import resolve_genes
from graphgonet_core.io.numbers import NUMBER, NotANumberError, decimal_mark, parse_numbers
from graphgonet_core.io.sources import Source, Upload, listing, open_source, source_name
from graphgonet_core.io.tables import heading, read_rows
from graphgonet_core.locations import download_folder
from graphgonet_core.profiles import Profiles

HIGH_CONFIDENCE = 0.7  # STRING's own name for this score
_WEIGHT_HEADINGS = ("combined_?score", "(edge_?)?weights?", "score|confidence")
_RELATIONS = ("pp", "pd", "pr", "gl", "pm", "mp")  # Cytoscape's SIF has these, and some are genes' aliases
_PROTEIN = r"^(9606\.)?ENSP\d+$"

Resolver = Callable[[pd.Series], np.ndarray]


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """An undirected network. `adjacency` is symmetric, with a row for each of `genes` (Entrez ids)."""

    name: str
    genes: pd.Index
    adjacency: sparse.csr_array
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<Network {self.name}: {len(self.genes):,} genes, {self.adjacency.nnz // 2:,} edges>"

    def shared_genes(self, profiles: Profiles) -> pd.Index:
        """Its genes that were measured. Raises `InputError` if no edge joins two of them."""
        measured = self.genes.isin(profiles.genes["gene"])
        if not self.adjacency[measured][:, measured].nnz:
            raise InputError(
                f"The network and the cohort have no linked genes in common: the cohort has {measured.sum():,} of "
                f"the network's {len(self.genes):,} genes. Use a network of the cohort's genes; probe sets also "
                "need their platform's map.",
                "network",
            )
        return self.genes[measured]

    @classmethod
    def from_edges(cls, name: str, edges: pd.DataFrame, notes: tuple[str, ...] = ()) -> Self:
        """From the columns `a`, `b` (Entrez ids) and `weight`. Edges with a missing end, and loops, are left out."""
        codes, genes = pd.factorize(pd.concat([edges["a"], edges["b"]]).to_numpy(), sort=True)
        low, high = np.sort(codes.reshape(2, -1), axis=0)
        usable = (low >= 0) & (low != high) & (edges["weight"].to_numpy() > 0)
        if not usable.any():
            raise InputError(
                " ".join([f"{name} has no usable edge between two human genes.", *notes]), "network"
            )
        weights = edges["weight"][usable].groupby([low[usable], high[usable]]).max()
        ends = weights.index.get_level_values(0), weights.index.get_level_values(1)
        upper = sparse.csr_array((weights.to_numpy(), ends), (len(genes), len(genes)))
        return cls(name, pd.Index(genes), upper + upper.T, notes)


def read_network(
    source: Source | pd.DataFrame, *, proteins: Source | None = None, min_weight: float | None = None
) -> Network:
    """Read edges between human genes. A pair listed twice, in either order, counts once at its top weight.

    Args:
        source: a file or DataFrame with two columns of genes and perhaps a weight, or STRING's links file.
        proteins: STRING's `protein.info` file, which names its protein ids. By default, the one beside
            `source`.
        min_weight: leave out lighter edges. STRING's scores are divided by 1,000 first. By default 0.7
            for STRING's whole download, and no limit otherwise.

    >>> read_network(Upload("edges.csv", b"from,to\\nTP53,MDM2\\nmdm2,7157\\nTP53,ATM"))
    <Network edges.csv: 3 genes, 2 edges>
    """
    if min_weight is not None and not 0 <= min_weight < math.inf:
        raise InputError("The least weight of an edge must be zero or more (--min-weight).", "option")
    if isinstance(source, pd.DataFrame):
        source = Upload("the edge table", source.to_csv(index=False).encode())
    name, notes = source_name(source), list[str]()
    symbols: dict[str, str] = {}

    def resolve(ids: pd.Series) -> np.ndarray:
        codes, distinct = pd.factorize(ids)
        if not symbols and matches(pa.array(distinct, pa.string()), _PROTEIN).sum() > len(distinct) / 2:
            symbols.update(_protein_symbols(proteins or _proteins_beside(source)))
        return resolve_genes([symbols.get(text.removeprefix("9606."), text) for text in distinct])[codes]

    with open_source(source) as stream:
        whole_download = stream.read(18) == b"protein1 protein2 "
    if whole_download:
        edges = _string_links(source, HIGH_CONFIDENCE if min_weight is None else min_weight)
    else:
        edges, whole_download = _edge_list(source, resolve, notes)
    if min_weight is None and whole_download:
        min_weight = HIGH_CONFIDENCE
    if min_weight:
        edges = edges[edges["weight"] >= min_weight]
        notes.append(f"Edges that weigh less than {min_weight:g} were left out.")
    ids = pd.concat([edges["a"], edges["b"]])
    if len(ids):
        check_species(name, pa.array(ids.unique(), pa.string()))
    genes = resolve(ids)
    a, b = genes.reshape(2, -1)
    if unknown := np.count_nonzero(pd.isna(a) | pd.isna(b)):
        notes.append(
            f"Rows with an unknown gene were left out ({unknown:,}): {listing(ids[pd.isna(genes)].unique())}."
        )
    return Network.from_edges(name, edges.assign(a=a, b=b), tuple(notes))


def fetched_string() -> Path | None:
    """STRING's links file, if `graphgonet fetch string` has downloaded it."""
    return max(download_folder().glob("9606.protein.links.v*.txt.gz"), default=None)


def _string_links(source: Source, min_weight: float) -> pd.DataFrame:
    """Streamed, since nearly all of its ten million rows fall below the threshold."""
    columns = {"protein1": pa.string(), "protein2": pa.string(), "combined_score": pa.int32()}
    options = {
        "parse_options": csv.ParseOptions(delimiter=" "),
        "convert_options": csv.ConvertOptions(
            column_types=columns, include_columns=list(columns), null_values=[]
        ),
    }
    kept = []
    try:
        with open_source(source) as stream, csv.open_csv(stream, **options) as batches:
            for batch in batches:
                if not pc.all(pc.starts_with(batch["protein1"], "9606.")).as_py():
                    raise InputError(
                        f"{source_name(source)} is not STRING's human network, taxon 9606.", "network"
                    )
                kept.append(batch.filter(batch["combined_score"].to_numpy() / 1000 >= min_weight))
    except pa.ArrowException as error:
        raise InputError(
            f"{source_name(source)} is not a whole STRING links file: {error}", "network"
        ) from None
    edges = pa.Table.from_batches(kept, pa.schema(columns)).to_pandas().set_axis(["a", "b", "weight"], axis=1)
    return edges.assign(weight=edges["weight"] / 1000)


def _proteins_beside(source: Source) -> Path:
    found = (
        [] if isinstance(source, Upload) else sorted(Path(source).expanduser().parent.glob("*protein.info*"))
    )
    release = re.search(r"\.v\d+\.\d+\.", source_name(source))
    found = [path for path in found if not release or release[0] in path.name]
    if not found:
        raise InputError(
            f"{source_name(source)} names proteins. Their genes are in STRING's 9606.protein.info file of "
            "the same version: put it in the same folder, or give it too (--proteins).",
            "network",
        )
    return max(found, key=lambda path: path.name.startswith("9606."))


def _protein_symbols(source: Source) -> dict[str, str]:
    symbols = {row[0].removeprefix("9606."): row[1] for row in read_rows(source) if len(row) > 1}
    if not any(re.match(_PROTEIN, protein) for protein in symbols):
        raise InputError(
            f"{source_name(source)} does not list human protein ids, each with its gene's name.", "network"
        )
    return symbols


def _edge_list(source: Source, resolve: Resolver, notes: list[str]) -> tuple[pd.DataFrame, bool]:
    """The columns `a`, `b` and `weight` of a table, wherever they are and whatever stands above them.

    Also whether it has the headings of STRING's links file.
    """
    name, rows = source_name(source), read_rows(source)
    width = Counter(map(len, rows[len(rows) // 2 :])).most_common(1)[0][0]
    if len(rows[0]) == width - 1:
        rows[0].insert(0, "")  # R leaves out the heading of its row names
    table = pd.DataFrame([row[:width] for row in rows], dtype=object).fillna("")
    top = table[:30].map(heading)

    def headed(pattern: str) -> list[int]:
        return [column for column in top if top[column].str.fullmatch(pattern).any()]

    weight = next((column for pattern in _WEIGHT_HEADINGS for column in headed(pattern)), None)
    some = table.iloc[len(table) // 2 :: len(table) // 1000 + 1].drop(columns=[weight], errors="ignore")
    some = some[[c for c in some if not is_counter(pa.array(table[c][:50][table[c][:50].str.isdigit()]))]]
    some = some.loc[:, ~some.isin(_RELATIONS).all()]
    numeric = [c for c in some if matches(pa.array(some[c]), NUMBER).mean() > 0.5]
    genes = {column: resolve(some[column]) for column in some.columns[:20]}
    # Numbers can be Entrez ids or scores, so they are tried last unless their heading tells.
    for columns in (headed(".*entrez.*"), [c for c in genes if c not in numeric], numeric):
        pairs = combinations([c for c in columns if c in genes], 2)
        if ends := next(((a, b) for a, b in pairs if _joins(genes[a], genes[b]).mean() >= 0.25), None):
            break
    else:
        raise InputError(
            f"{name} needs two columns of human genes, one row an edge: symbols, or Entrez, Ensembl or "
            f"UniProt ids. One of its rows reads: {listing(rows[len(rows) // 2])}.",
            "network",
        )
    known = pd.notna([resolve(table[end][:1000]) for end in ends])
    first = int(known.all(axis=0).argmax())
    if weight is not None:
        # A row with a weight is an edge, even of unknown genes. Headings such as P1 and P2 are also aliases.
        below = 1 + top[weight].str.fullmatch("|".join(_WEIGHT_HEADINGS)).argmax()
        weighed = below + np.flatnonzero(matches(pa.array(table[weight][below:first], pa.string()), NUMBER))
        first = int(weighed[0]) if len(weighed) else max(first, below)
    body = table[first:]
    body = body[(body[list(ends)] != "").all(axis=1) & ~body[0].str.startswith("#")]
    if first:
        body = body[(body[list(ends)] != table.loc[first - 1, list(ends)]).any(axis=1)]  # a repeated header
    if long := next((rows[i] for i in body.index if any(rows[i][width:])), None):
        raise InputError(
            f"In {name}, the row {listing(long)} has more cells than the others. Give one edge a row.",
            "network",
        )
    spare = [column for column in numeric if column not in ends]
    if weight is None and len(spare) == 1 and not top[spare[0]][:first].str.contains("[a-z]{2}").any():
        weight = spare[0]
    edges = body[list(ends)].set_axis(["a", "b"], axis=1)
    if weight is None:
        notes.append("No column is headed weight or score, so every edge weighs 1.")
        return edges.assign(weight=1.0), False
    weights = _weights(name, edges, pa.array(body[weight], pa.string()))
    combined = weight in headed(_WEIGHT_HEADINGS[0])
    if (1 if combined else 149) < weights.max(initial=0) <= 1000 and (combined or (weights % 1 == 0).all()):
        notes.append("The weights were taken for STRING scores and divided by 1,000.")
        weights = weights / 1000
    return edges.assign(weight=weights), combined and bool(headed("protein1"))


def _joins(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Which rows name two different genes, as opposed to none, or one gene in two ways."""
    return pd.notna(one) & pd.notna(other) & (one != other)


def _weights(name: str, edges: pd.DataFrame, cells: pa.Array) -> np.ndarray:
    try:
        # Through text, so that the single-precision 0.7 does not fall below a threshold of 0.7.
        weights = parse_numbers(cells, decimal_mark(name, cells)).astype(str).astype(float)
        bad = np.flatnonzero(~(np.isfinite(weights) & (weights >= 0))).tolist()
    except NotANumberError as error:
        bad = [error.args[0]]
    if bad:
        raise InputError(
            f"In {name}, the edge between {listing(edges.iloc[bad[0]])} has the weight "
            f"{cells[bad[0]].as_py()[:40]!r}. A weight must be a number of zero or more.",
            "network",
        )
    return weights
