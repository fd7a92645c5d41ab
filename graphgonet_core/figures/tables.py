"""Tables that set samples, or one sample's genes, side by side. Samples that are out of scope give no evidence."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from graphgonet_core.errors import InputError
from graphgonet_core.explanation.evidence import Evidence
from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.figures.wording import HIGHEST_SHOWN, OUTCOMES, UNITS


def shown_evidence(explanation: Explanation, versus: str | None = None) -> Evidence:
    """The evidence for the call, which a sample that is out of scope does not have."""
    if explanation.call.label is None:
        raise InputError(f"{explanation.sample} is out of scope, so there is no call to explain.")
    return explanation.why(versus=versus) if versus else explanation.evidence


def calls_table(explanations: Sequence[Explanation]) -> pd.DataFrame:
    return pd.DataFrame([_call_row(explanation) for explanation in explanations]).astype(
        {"Probability": float}
    )


def relevance_table(explanations: Sequence[Explanation], count: int = 25) -> pd.DataFrame:
    """Terms x samples, each sample's relevances for its own call, with the samples gathered by call.

    Rows are indexed by `id` and `name`; columns by `position` in `explanations`, `sample` and `label`. Every
    called class gives its strongest term, then its second, and so on, so that a rare class is not crowded out.
    """
    model = explanations[0].model
    keys = [(number, e.sample, e.call.label) for number, e in enumerate(explanations) if e.call.label]
    keys.sort(key=lambda key: key[2])
    columns = pd.MultiIndex.from_tuples(keys, names=["position", "sample", "label"])
    if not keys:
        return pd.DataFrame(columns=columns)
    profiles = np.array([explanations[key[0]].relevance_profile().astype(np.float32) for key in keys])
    strength = pd.DataFrame(abs(profiles)).groupby(columns.get_level_values("label")).mean().to_numpy()
    top = pd.unique(np.argsort(-strength, axis=1, kind="stable").T.ravel())
    top = top[strength[:, top].any(axis=0)][:count]
    top = top[np.argsort(strength[:, top].argmax(axis=0), kind="stable")]
    terms = model.graph.terms["name"].iloc[top]
    return pd.DataFrame(
        profiles[:, top].T, pd.MultiIndex.from_arrays([terms.index, terms], names=["id", "name"]), columns
    )


def compare(first: Explanation, second: Explanation, count: int = 14) -> pd.DataFrame:
    """The `name` and the relevances in the `first` and `second` sample of their strongest terms.

    Both are for one question: the first's call rather than the second's or, if these agree, that call.
    """
    model, (target, other) = first.model, (shown_evidence(each).target for each in (first, second))
    contrast = model.contrast(target, None if other == target else other)
    table = model.graph.terms[["name"]].rename_axis("id")
    for column, each in [("first", first), ("second", second)]:
        parts = model.ensemble.relevances(each.selection) @ contrast / len(model.ensemble)
        table[column] = np.bincount(each.selection.terms.ravel(), parts.ravel(), len(table))
    strength = table[["first", "second"]].abs().max(axis=1)
    top = table.loc[strength[strength > 0].nlargest(count).index]
    return top.iloc[np.argsort(-(top["first"] + top["second"]).to_numpy(), kind="stable")]


def key_genes(explanation: Explanation, count: int = 12) -> pd.DataFrame:
    """The measured genes that carry most of the relevance of the evidence's terms.

    Columns are those of `TermDetail.genes`. `share` is of these terms' absolute relevance, and `term` names
    the one through which the gene gives most.
    """
    terms = shown_evidence(explanation).terms
    whole = max(sum(abs(term.relevance) for term in terms), 1e-12)
    tables = [explanation.term(term.id).genes.head(100) for term in terms]
    genes = pd.concat(
        table.assign(share=table["share"].abs() * abs(term.relevance) / whole, term=term.name)
        for term, table in zip(terms, tables, strict=True)
    )
    genes = genes[genes["measured"]].sort_values("share", ascending=False, kind="stable")
    genes["share"] = genes.groupby("symbol")["share"].transform("sum")
    return genes.drop_duplicates("symbol").nlargest(count, "share")


def _call_row(explanation: Explanation) -> dict[str, object]:
    call, model, receipt = explanation.call, explanation.model, explanation.receipt
    names, label = model.card.class_names, call.label
    return {
        "Sample": explanation.sample,
        "Outcome": OUTCOMES[call.status],
        "Call": label and names[label],
        "Probability": label and min(call.probabilities[label], HIGHEST_SHOWN),
        "Strongest term": label and model.graph.terms["name"].iat[explanation.relevance_profile().argmax()],
        "Also possible": ", ".join(names[other] for other in call.candidates[1:]),
        "Reason": call.reason,
        "Label": label,
        "File": receipt.file,
        "Unit": UNITS[receipt.unit],
        "Missing genes": explanation.missing_genes,
        "Model": model.card.name,
        "SHA-256": receipt.sha256,
    }
