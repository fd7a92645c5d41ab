"""What `predict` says of a sample or a refused file: as text, as a JSON record, and as a row of a table."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from graphgonet_core.api import Model
from graphgonet_core.cli.batch import Outcome
from graphgonet_core.explanation.call_rows import call_row, call_table
from graphgonet_core.explanation.evidence import TermEvidence
from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.figures import term_wording, wording
from graphgonet_core.model.headings import small_print


class Description(NamedTuple):
    record: dict[str, Any]
    row: dict[str, Any]
    text: str


@dataclass(frozen=True)
class Describe:
    """The job for a sample. It works out only the forms that were asked for, since evidence takes time."""

    target: str | None
    as_record: bool
    as_row: bool
    as_text: bool

    def __call__(self, explanation: Explanation) -> Description:
        probabilities = explanation.call.probabilities if explanation.call.label else {}
        return Description(
            explanation.record(self.target) if self.as_record else {},
            call_row(explanation) | {"probabilities": probabilities} if self.as_row else {},
            _sample_text(explanation, self.target) if self.as_text else "",
        )


def record(outcome: Outcome) -> dict[str, Any]:
    if outcome.refusal:
        return {"file": outcome.file, "status": "refused", "reason": str(outcome.refusal)}
    return dict(outcome.result.record, file=outcome.file, sample=outcome.sample)


def text(outcome: Outcome) -> str:
    return refusal_text(outcome) if outcome.refusal else f"{outcome.sample}: {outcome.result.text}"


def refusal_text(outcome: Outcome) -> str:
    return f"{outcome.file}: refused. {outcome.refusal}"


def table(model: Model, outcomes: Sequence[Outcome]) -> pd.DataFrame:
    """The columns of `Model.predict`, the file, and each class's probability."""
    rows = [
        record(outcome) | {"cause": outcome.refusal.kind}
        if outcome.refusal
        else outcome.result.row | {"sample": outcome.sample}
        for outcome in outcomes
    ]
    calls = call_table(rows)
    calls.insert(1, "file", [outcome.file for outcome in outcomes])
    probabilities = pd.DataFrame(
        [row.get("probabilities", {}) for row in rows], columns=model.classes, dtype=float
    )
    return calls.join(probabilities.add_prefix("p_"))


def tally(outcomes: Sequence[Outcome]) -> str:
    counts = Counter("refused" if outcome.refusal else outcome.result.row["status"] for outcome in outcomes)
    return ", ".join(f"{count:,} {status.replace('_', ' ')}" for status, count in counts.most_common())


def _sample_text(explanation: Explanation, target: str | None) -> str:
    model, receipt = explanation.model, explanation.receipt
    chances = [
        f"{model.card.class_names[label]} {wording.chance(explanation.call.probabilities[label])}"
        for label in explanation.call.candidates
    ]
    lines = [
        wording.headline(explanation),
        wording.grounds(explanation),
        *([f"Probability: {'; '.join(chances)}"] if chances else []),
        *(f"{heading}: {fact}" for heading, fact in wording.answer_facts(explanation).items()),
        f"{receipt.file}: {receipt.format}, {receipt.id_type}, {receipt.unit}; {receipt.matched:,} matched, "
        f"{receipt.merged:,} merged, {explanation.missing_genes:,} missing.",
        *receipt.notes,
    ]
    if target or explanation.call.label:
        evidence = explanation.why(target)
        totals = {"all other terms": evidence.other_terms, "bias": evidence.bias, "score": evidence.score}
        lines += [
            f"Evidence for {wording.class_name(model, evidence.target)}:",
            *map(_term_text, evidence.terms),
            *(f"{value:+6.2f}  {words}" for words, value in totals.items()),
        ]
    return "\n  ".join(lines)


def _term_text(term: TermEvidence) -> str:
    source, genes = small_print(term.name, term.supported, term.source), term_wording.drivers(term)
    return f"{term.relevance:+6.2f}  {term.id}  {term.heading} ({source}; {genes}; {term.support:.0%} of members)"
