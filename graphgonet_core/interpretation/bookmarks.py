"""A search as something that may be kept in an address or a log.

What was typed could be anything, even a patient's name. A bookmark has none of it: it points to the places in a
term's or gene's own public text where the words were found, as "GO:0007049~0-4~5-10" does for "cell cycle".
"""

import re

from graphgonet_core.genes.aliases import gene_names
from graphgonet_core.interpretation.search import MAX_QUERY, search
from graphgonet_core.interpretation.words import pattern_of, spell_out, words_of
from graphgonet_core.model.trained import TrainedModel

_BOOKMARK = re.compile(r"(.+?)((?:~\d{1,5}-\d{1,5})+)")


def bookmark(model: TrainedModel, query: str) -> dict[str, str]:
    """Where `query` leads: to a `term` id, a `gene` symbol, a `match` for `recall`, or (empty) nowhere.

    Raises:
        InputError: as `search` does.
    """
    matches = search(model, query)
    best = next(matches.genes.itertuples(), None)
    if best and best.matched == "symbol":
        return {"gene": best.symbol}
    if best and best.matched != "words":
        spelling = best.alias or best.name
        start = f"|{_public_text(model, best.Index)}|".index(f"|{spelling}|")
        return {"match": f"{best.Index}~{start}-{start + len(spelling)}"}
    if matches.by_id:
        return {"term": matches.terms.index[0]}
    for owner in [*matches.terms.index[:1], *matches.genes.index[:1]]:
        text = _public_text(model, owner)
        return {"match": "~".join([owner, *(_place(word, text) for word in words_of(spell_out(query)))])}
    return {}


def recall(model: TrainedModel, match: str) -> str:
    """The words that a bookmark's `match` points to. Empty if this model does not have them."""
    if not (parts := _BOOKMARK.fullmatch(match[: 10 * MAX_QUERY])):
        return ""
    text = _public_text(model, parts[1])
    words = [text[int(start) : int(end)] for start, end in re.findall(r"(\d+)-(\d+)", parts[2])]
    return " ".join(words).strip()[:MAX_QUERY]


def _public_text(model: TrainedModel, owner: str) -> str:
    terms = model.graph.terms
    if owner in terms.index:
        return f"{terms.at[owner, 'name']}|{terms.at[owner, 'definition']}"
    return "|".join(gene_names(owner))


def _place(word: str, text: str) -> str:
    """The whole word of `text` if it differs from `word` only in its ending, and else the part that matched."""
    found = re.search(rf"({pattern_of(word)})[a-z]*", text, re.IGNORECASE | re.ASCII)
    if found is None:  # Python and Arrow differ on the case of a few letters outside ASCII
        return "0-0"
    start, end = (
        found.span() if pattern_of(found[0].lower()) == pattern_of(found[1].lower()) else found.span(1)
    )
    return f"{start}-{end}"
