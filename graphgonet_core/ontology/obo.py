"""OBO flat files, as specified at https://owlcollab.github.io/oboformat/doc/obo-syntax.html."""

import re
from collections.abc import Sequence

import pandas as pd

from graphgonet_core.errors import InputError
from graphgonet_core.io.sources import listing
from graphgonet_core.ontology.hierarchy import Hierarchy, on_cycles, refuse_cycles

# The paper's graph has all five of go-basic's relations.
USUAL_RELATIONS = ("is_a", "part_of", "regulates", "positively_regulates", "negatively_regulates")

_CLAUSE = re.compile(
    r"\n(\[|(?:id|name|namespace|def|is_a|relationship|alt_id|is_obsolete|replaced_by"
    r"|ontology|data-version|default-namespace):)[ \t]*(\S[^\r\n]*)"
)
_QUOTED = re.compile(r'"([^"\\]*(?:\\.[^"\\]*)*)')
_TRAILER = re.compile(r'\s(!\s.*|\{[^{}]*="[^{}]*\}.*)')
# Many ontologies write this relation by its id.
_RELATION_NAMES = {"BFO:0000050": "part_of"}


def is_obo(head: str) -> bool:
    """Whether a file that starts with this text is an OBO file."""
    return re.search(r"^(format-version:|\[Term\])", head, re.MULTILINE) is not None


def read_obo(text: str, file: str, relations: Sequence[str]) -> Hierarchy:
    """The live terms, joined by `relations`. Alternate and replaced ids become aliases."""
    header, stanzas, links, aliases = _scan(text)
    live = {stanza["id:"]: stanza for stanza in stanzas if not stanza.get("is_obsolete:", "").startswith("t")}
    if not live:
        raise InputError(f"{file} has no [Term] that is in use. Check that the whole file was saved.")
    default = header.get("default-namespace:", "")
    terms = pd.DataFrame(
        [
            (
                _name(s.get("name:", term)),
                _definition(s.get("def:", "")),
                s.get("namespace:", default).strip(),
            )
            for term, s in live.items()
        ],
        index=pd.Index(list(live), name="term"),
        columns=["name", "definition", "namespace"],
    ).sort_index()
    aliases = {old: _current(old, aliases) for old in aliases if old not in live}
    edges = pd.DataFrame(
        [(child, aliases.get(parent, parent), relation) for child, parent, relation in links],
        columns=["child", "parent", "relation"],
    )
    edges = edges[edges["child"].isin(live) & edges["parent"].isin(live)]
    known = {*USUAL_RELATIONS, *edges["relation"]}
    if not relations or not known.issuperset(relations):
        raise InputError(f"The relations of {file} are {listing(sorted(known), 20)}. Choose among them.")
    edges, notes = _acyclic(edges, relations, file)
    name = header.get("ontology:", "").strip().partition("/")[0].upper() or file
    version = (
        header.get("data-version:", "").strip().rpartition("releases/")[2].partition("/")[0] or "no version"
    )
    return Hierarchy(name, version, terms, edges, aliases, notes)


def _scan(
    text: str,
) -> tuple[dict[str, str], list[dict[str, str]], list[tuple[str, str, str]], dict[str, str]]:
    """The header, each term's single-valued tags, (child, parent, relation) links, and old ids."""
    header: dict[str, str] = {}
    stanzas, links, aliases = [], [], {}
    stanza, term, in_term = header, "", False
    for tag, value in _CLAUSE.findall("\n" + text):
        if tag == "[":
            stanza, term, in_term = {}, "", value.startswith("Term]")
        elif tag == "id:" and in_term:
            term = stanza[tag] = value.split()[0]
            stanzas.append(stanza)
        elif tag == "is_a:":
            links.append((term, value.split(None, 1)[0], "is_a"))
        elif tag == "relationship:" and len(words := value.split(None, 2)) > 1:
            links.append((term, words[1], _RELATION_NAMES.get(words[0], words[0])))
        elif tag == "alt_id:":
            aliases[value.split()[0]] = term
        elif tag == "replaced_by:":
            aliases.setdefault(term, value.split()[0])
        else:
            stanza[tag] = value
    return header, stanzas, links, aliases


def _acyclic(
    edges: pd.DataFrame, relations: Sequence[str], file: str
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """Add one relation after another, without those of its edges that would close a cycle."""
    kept = edges[edges["relation"] == relations[0]]
    refuse_cycles(kept, file)
    notes = []
    for relation in relations[1:]:
        kept = pd.concat([kept, edges[edges["relation"] == relation]])
        closing = on_cycles(kept) & (kept["relation"] == relation)
        if closing.any():
            notes.append(f"Left out {closing.sum():,} {relation} edges that would make cycles.")
        kept = kept[~closing]
    return kept[["child", "parent"]].drop_duplicates(), tuple(notes)


def _current(term: str, aliases: dict[str, str]) -> str:
    """Follow replacements of replacements."""
    seen = set()
    while term in aliases and term not in seen:
        seen.add(term)
        term = aliases[term]
    return term


def _name(value: str) -> str:
    return _unescape(_TRAILER.sub("", value) if "!" in value or "{" in value else value)


def _definition(value: str) -> str:
    return _unescape(quoted[1] if (quoted := _QUOTED.match(value)) else value)


def _unescape(value: str) -> str:
    if "\\" in value:
        value = re.sub(r"\\(.)", lambda escape: " " if escape[1] in "ntW" else escape[1], value)
    return value.strip()
