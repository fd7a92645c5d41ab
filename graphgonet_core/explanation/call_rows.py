"""Calls as a flat table, for `Model.predict` and `predict --out`."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from graphgonet_core.explanation.sample import Explanation

_TYPES = {
    "sample": object,
    "status": object,
    "label": object,
    "name": object,
    "probability": float,
    "candidates": object,
    "reason": object,
    "cause": object,
    "tissue": object,
    "detection_limit": float,
    "background_tissue": object,
    "background_fraction": float,
    "family": object,
    "family_probability": float,
    "resembles": object,
    "site": object,
    "sex": object,
    "expressed_sex": object,
    "possible_swap": "boolean",
    "unit": object,
    "missing_genes": "Int64",
}


def call_row(explanation: Explanation) -> dict[str, Any]:
    call = explanation.call
    row = {
        **vars(call),
        **vars(explanation.clinical),
        "sample": explanation.sample,
        "candidates": "; ".join(call.candidates) or None,
        "unit": explanation.receipt.unit,
        "missing_genes": explanation.missing_genes,
    }
    if call.label is not None:
        row |= {
            "name": explanation.model.card.class_names[call.label],
            "probability": call.probabilities[call.label],
        }
    if call.background:
        row |= {"background_tissue": call.background.tissue, "background_fraction": call.background.fraction}
    if call.family:
        row |= {"family": call.family.name, "family_probability": call.family.probability}
    return {column: row.get(column) for column in _TYPES}


def call_table(rows: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """Rows of `call_row`, or parts of them, with the same columns and types whatever they hold."""
    cells = [[row.get(column) for column in _TYPES] for row in rows]
    return pd.DataFrame(cells, columns=list(_TYPES), dtype=object).astype(_TYPES)
