"""What the page and the reports say about a sample, as plain text. A fact is a heading and a sentence."""

from importlib.metadata import version

import numpy as np

from graphgonet_core.explanation.evidence import Evidence, TermEvidence
from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.explanation.term_detail import TermDetail
from graphgonet_core.model.calls import Status
from graphgonet_core.model.trained import TrainedModel
from graphgonet_core.profiles import Unit

HIGHEST_SHOWN = 0.999  # no test set is large enough to support a higher probability
OUTCOMES: dict[Status, str] = {
    "confident": "Confident",
    "uncertain": "Uncertain",
    "out_of_scope": "Out of scope",
}
ADVICE: dict[Status, str] = {
    "confident": "Weigh it together with histology and the clinical picture.",
    "uncertain": "Treat it as a lead to confirm by other means.",
    "out_of_scope": "This does not mean that the sample is free of disease.",
}
UNITS: dict[Unit, str] = {
    "counts": "Read counts",
    "cpm": "CPM",
    "tpm": "TPM",
    "fpkm": "FPKM",
    "log_counts": "Log counts",
    "log_cpm": "Log CPM",
    "log_tpm": "Log TPM",
    "log_fpkm": "Log FPKM",
    "intensity": "Array intensity",
    "log_intensity": "Log array intensity",
    "scaled": "Already scaled",
}
TRUST_KEY = (
    "The counts are of test samples: from patients that the model was not trained on, but from the same cohort "
    "and of types that it knows. Another laboratory's samples can fare worse. Precision is how often this class "
    "was right when it was the likeliest, and recall how many of its true cases were found."
)
BARS_KEY = (
    "A term is a named set of genes. Its name may come from another organ, so read the genes under it: they are "
    "higher or lower than in the training cohort. Terms driven by the same genes share a bar, a segment each."
)
SUBGRAPH_KEY = (
    "General terms are on the left, specific ones on the right. Coloured terms are those of the bars, darker "
    "for more relevance; grey ones only join them. A dashed line passes through terms that are not drawn."
)


def chance(probability: float) -> str:
    """A probability, never rounded to certainty.

    >>> chance(0.99996), chance(0.9712), chance(1e-9)
    ('>99.9%', '97.1%', '<0.1%')
    """
    if probability > HIGHEST_SHOWN:
        return f">{HIGHEST_SHOWN:.1%}"
    return "<0.1%" if probability < 0.001 else f"{probability:.1%}"


def class_name(model: TrainedModel, label: str) -> str:
    """The full name, and after it the code if that says something else."""
    name = model.card.class_names[label]
    return name if label.casefold() in name.casefold().split() or name == label else f"{name} ({label})"


def headline(explanation: Explanation) -> str:
    call, model = explanation.call, explanation.model
    if call.label is None:
        return "Out of scope: the model cannot name this sample."
    if call.status == "confident":
        return f"Confident call: {class_name(model, call.label)}."
    return f"Uncertain: closest to {class_name(model, call.label)}."


def grounds(explanation: Explanation) -> str:
    """The reason for the outcome, the candidates that remain, and what to do with it."""
    call, names = explanation.call, explanation.model.card.class_names
    others = ", ".join(names[label] for label in call.candidates[1:])
    return f"{call.reason} {f'Also possible: {others}. ' if others else ''}{ADVICE[call.status]}"


def likeliest_classes(explanation: Explanation) -> dict[str, float]:
    """The probabilities to show: the first three and every candidate, or none when out of scope."""
    call = explanation.call
    ranked = sorted(call.probabilities.items(), key=lambda pair: -pair[1]) if call.label else []
    return {label: p for rank, (label, p) in enumerate(ranked) if rank < 3 or label in call.candidates}


def outcome_facts(model: TrainedModel) -> dict[str, str]:
    """How each outcome fared on the test patients."""
    facts, total = {}, len(model.reference.patients)
    for status, name in OUTCOMES.items():
        samples, right = model.test.outcomes.loc[status, ["samples", "right"]].astype(int)
        if status == "out_of_scope":
            facts[name] = f"no call for {_of(samples, total)}"
        else:
            facts[name] = f"right in {_of(right, samples)}" if samples else "no test sample"
    return facts


def class_facts(model: TrainedModel, label: str) -> dict[str, str]:
    samples, called, right = model.test.by_class.loc[label, ["samples", "called", "right"]].astype(int)
    return {
        "Precision": f"{_of(right, called)} calls right" if called else "never called in the test",
        "Recall": f"{_of(right, samples)} cases found" if samples else "no test sample",
        "Training size": f"{model.card.training_sizes[label]:,} samples",
    }


def evidence_summary(model: TrainedModel, evidence: Evidence) -> str:
    names = model.card.class_names
    aim = names[evidence.target] + (f" rather than {names[evidence.versus]}" if evidence.versus else "")
    return (
        f"Relevance is what a term adds to the score for {aim}, averaged over {members(model)}. "
        f"{'Under 1%' if evidence.against < 0.01 else f'{evidence.against:.0%}'} of the evidence points against it."
    )


def members(model: TrainedModel) -> str:
    return f"{len(model.ensemble)} model{'s' * (len(model.ensemble) > 1)}"


def support(model: TrainedModel, term: TermEvidence) -> str:
    return f"{round(term.support * len(model.ensemble))} of {members(model)}"


def drivers(term: TermEvidence) -> str:
    """`TermEvidence.in_words`, short enough to stand beside a bar."""
    if term.direction == "unmeasured":
        return "genes not in the file"
    if term.one_gene and term.direction != "mixed":
        return f"marker gene {term.genes[0]} {term.direction}"
    return f"{', '.join(term.genes[:3])} {term.direction}"


def genes_key(model: TrainedModel) -> str:
    scale = (
        "as the file gives it" if model.normaliser.prescaled else "in log2 units, so one step is a doubling"
    )
    return (
        f"Expression is {scale}. The class's range is its mean in training, and two standard deviations either "
        "side. A higher gene does not show that a process is active: a term's genes include its inhibitors."
    )


def term_facts(model: TrainedModel, detail: TermDetail) -> dict[str, str]:
    chosen, genes = detail.member_relevances, detail.genes
    facts = {"Chosen by": f"{len(chosen)} of {members(model)}"}
    if len(chosen):
        low, high = np.quantile(chosen, [0.1, 0.9])
        facts["Relevance"] = f"{chosen.sum() / len(model.ensemble):+.2f}, the mean over all models"
        facts["Spread"] = f"{low:+.2f} to {high:+.2f} in the middle 80% of the models that chose it"
    return facts | {"Genes": f"{genes['symbol'].nunique():,} at or below the term"}


def receipt_facts(explanation: Explanation) -> dict[str, str]:
    receipt, needed = explanation.receipt, len(explanation.placement.x)
    missing = explanation.missing_genes
    return {
        "File": receipt.file,
        "Format": receipt.format,
        "Gene ids": receipt.id_type,
        "Unit": f"{UNITS[receipt.unit]} ({receipt.unit_reason})",
        "Rows": f"{receipt.rows:,}: {receipt.matched:,} matched to a gene, {receipt.merged:,} merged into "
        f"another row, {receipt.unmatched:,} not recognised",
        "Model's genes": f"{_of(needed - missing, needed)} have a value"
        + (f"; the {missing:,} missing are estimated from the others, not taken as zero" if missing else ""),
        **({"Notes": " ".join(receipt.notes)} if receipt.notes else {}),
        "SHA-256": receipt.sha256,
    }


def version_facts(model: TrainedModel) -> dict[str, str]:
    card = model.card
    return {
        "Model": f"{card.name}: {members(model)}, {len(model.classes)} classes, seed {card.seed}, "
        f"cohort {card.cohort_sha256[:12]}, trained with GraphGONet {card.version}",
        "Versions": f"GraphGONet {version('graphgonet')}; {card.ontology} {card.ontology_version}",
    }


def _of(part: int, whole: int) -> str:
    """Counts, with a percentage rounded down. "12 of 12" gets none: it does not show 100%."""
    return f"{part:,} of {whole:,}" + (f" ({part * 1000 // whole / 10}%)" if part < whole else "")
