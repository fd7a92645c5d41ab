"""Tables that set samples side by side. Samples that are out of scope give no evidence."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from graphgonet_core.explanation.differential import also_possible
from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.figures import wording
from graphgonet_core.model.headings import headings


def call_row(explanation: Explanation, case_number: str = "") -> dict[str, object]:
    """A sample's row of a spreadsheet of calls, in the words of its report."""
    call, model, receipt = explanation.call, explanation.model, explanation.receipt
    names, label = model.card.class_names, call.label
    return {
        "Sample": explanation.sample,
        "Outcome": wording.OUTCOMES[call.status],
        "Call": label and names[label],
        "Probability": label and call.probabilities[label],
        "Strongest term": strongest_term(explanation),
        "Also possible": ", ".join(names[other] for other in also_possible(call)),
        "Answer": wording.finding(explanation),
        "Reason": wording.grounds(explanation),
        "Next step": wording.next_step(call),
        "Family": call.family and call.family.name,
        "Lead": wording.lead(call),
        "Case": case_number,
        "Site": explanation.clinical.site,
        "Sex": explanation.clinical.sex,
        wording.SWAP: "Yes" if call.possible_swap else "",
        "Label": label,
        "File": receipt.file,
        "Unit": wording.UNITS[receipt.unit],
        "Missing genes": explanation.missing_genes,
        "Model": model.card.name,
        "SHA-256": receipt.sha256,
    }


def calls_table(
    rows: Iterable[Mapping[str, object]], refusals: Iterable[tuple[str, str]] = ()
) -> pd.DataFrame:
    """Each `call_row`, then each refused file's name and reason, so that none goes missing unnoticed."""
    refused = ({"Outcome": "Refused", "Reason": reason, "File": file} for file, reason in refusals)
    return pd.DataFrame([*rows, *refused], dtype=object)


def strongest_term(explanation: Explanation) -> str | None:
    """The heading of the first bar of the sample's chart."""
    groups = explanation.evidence.groups if explanation.call.label else []
    return groups[0][0].heading if groups else None


def relevance_table(explanations: Sequence[Explanation], count: int = 25) -> pd.DataFrame:
    """Terms x samples, each sample's relevances for its own call, with the samples gathered by call.

    Rows are indexed by `id` and `heading`; columns by `position` in `explanations`, `sample` and `label`. Every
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
    owners = np.array(sorted(set(columns.get_level_values("label"))))[strength[:, top].argmax(axis=0)]
    terms = pd.concat(headings(model, label, top[owners == label])["heading"] for label in pd.unique(owners))
    rows = pd.MultiIndex.from_arrays([terms.index, terms], names=["id", "heading"])
    return pd.DataFrame(profiles[:, top].T, rows, columns)


def compare(first: Explanation, second: Explanation, count: int = 14) -> pd.DataFrame:
    """The `heading`, `name` and relevances in the `first` and `second` sample of their strongest terms.

    Both are for one question: the first's call rather than the second's or, if these agree, that call.
    """
    model, (target, other) = first.model, (each.evidence.target for each in (first, second))
    versus = None if other == target else other
    contrast = model.contrast(target, versus)
    table = model.graph.terms[["name"]].rename_axis("id")
    for column, each in [("first", first), ("second", second)]:
        parts = model.ensemble.relevances(each.selection, contrast) / len(model.ensemble)
        table[column] = np.bincount(each.selection.terms.ravel(), parts.ravel(), len(table))
    strength = table[["first", "second"]].abs().max(axis=1)
    top = table.loc[strength[strength > 0].nlargest(count).index]
    top = top.iloc[np.argsort(-(top["first"] + top["second"]).to_numpy(), kind="stable")]
    positions = table.index.get_indexer(top.index)
    of_first, of_second = (each.headings(positions, target, versus=versus) for each in (first, second))
    top.insert(0, "heading", np.where(top["first"].abs() >= top["second"].abs(), of_first, of_second))
    return top
