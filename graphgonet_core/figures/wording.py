"""What the page and the reports say about a sample, as plain text. A fact is a heading and a sentence."""

from collections.abc import Sequence
from functools import cache
from importlib.metadata import version

import numpy as np

from graphgonet_core.explanation.differential import also_possible
from graphgonet_core.explanation.markers import Panel
from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.model.calls import MAX_PROBABILITY, Call, Cause, Status
from graphgonet_core.model.class_names import TCGA_NAMES, is_normal
from graphgonet_core.model.trained import TrainedModel
from graphgonet_core.profiles import Unit

OUTCOMES: dict[Status, str] = {
    "confident": "Confident",
    "uncertain": "Uncertain",
    "out_of_scope": "Out of scope",
}
NEXT_STEPS: dict[Cause, str] = {
    "clear": "Weigh it together with histology and the clinical picture.",
    "close_call": "Settle the differential with histology, stains and imaging.",
    "unfamiliar": "Review the histology with rare types in mind, and those that this model cannot name.",
    "preparation": "Confirm it by histology and stains. If there is frozen tissue, sequence that.",
    "background": "Check the tumour content on the slide, and repeat on a macrodissected area or a richer block.",
    "few_reads": "Ask the laboratory to sequence the library deeper, or to prepare a new one.",
    "few_genes": "Ask the laboratory for the whole expression table, not a panel or a filtered list.",
    "not_tissue": "Check that the file is of a tissue sample, and not of blood, cultured cells or single cells.",
    "other_platform": "Check the file's unit, and use a model that was trained on this platform.",
    "site": "Before taking it for a metastasis, rule out a primary tumour of the biopsy's site.",
    "sex": "Check the patient's sex and the sample's identity, then review the histology.",
    "unvalidated": "Treat it as a lead only, and confirm it by histology and stains.",
    "empty": "Ask the laboratory for this sample's values.",
}
_NEXT_STEPS_IF_NORMAL: dict[Cause, str] = {
    "clear": "If a lesion is suspected, check on the slide that the sample holds it, and consider a new biopsy.",
    "close_call": "Look for tumour on the slide, and repeat on a macrodissected area or a new biopsy.",
    "site": "Check the biopsy's site and the sample's identity, then review the histology for a metastasis.",
    "unvalidated": "Rely on histology: this model may take a tumour of this organ for normal tissue.",
}
_FAULTS_OF_QUALITY: dict[Cause, str] = {
    "preparation": "Signs of fixation or of a capture library",
    "background": "Little tumour beside the normal tissue",
    "few_reads": "Too few reads",
    "few_genes": "Too few genes",
    "not_tissue": "Does not look like tissue",
    "other_platform": "Looks like another platform's values",
    "empty": "No values",
}
SWAP = "Possible sample swap"
METHOD = (
    "An ensemble of neural networks, each wired as an ontology, scores every type from the few terms that are most "
    "active in the sample. The score is the exact sum of those terms' relevances and the type's baseline. The "
    "outcome also weighs how like the model's own samples this one is. The evidence is an account of the model's "
    "decision, not a mechanism of disease."
)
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


def chance(probability: float) -> str:
    """A probability, never rounded to certainty.

    >>> chance(0.99996), chance(0.9712), chance(1e-9)
    ('>99.9%', '97.1%', '<0.1%')
    """
    if probability >= MAX_PROBABILITY:
        return f">{MAX_PROBABILITY:.1%}"
    return "<0.1%" if probability < 0.001 else f"{probability:.1%}"


def class_name(model: TrainedModel, label: str) -> str:
    """The full name, and after it the code if that says something else."""
    name = model.card.class_names[label]
    return name if label.casefold() in name.casefold().split() or name == label else f"{name} ({label})"


def members(model: TrainedModel) -> str:
    return "1 model" if len(model.ensemble) == 1 else f"{len(model.ensemble)} models"


def in_sentence(name: str) -> str:
    """A name without the capital that only began it.

    >>> in_sentence("Lung adenocarcinoma"), in_sentence("BCR/ABL"), in_sentence("B")
    ('lung adenocarcinoma', 'BCR/ABL', 'B')
    """
    return name[0].lower() + name[1:] if name[1:2].islower() else name


def finding(explanation: Explanation) -> str:
    """The answer without its outcome, such as "Colorectal adenocarcinoma, in about 40% liver"."""
    call = explanation.call
    if call.label is None:
        return "The model cannot name this sample"
    if is_normal(call.label):
        in_doubt = also_possible(call) or call.cause in ("background", "sex")
        signal = "No clear tumour signal" if in_doubt else "No tumour signal found"
        return f"{signal}. Resembles normal {call.tissue or 'tissue'}"
    name = explanation.model.card.class_names[call.label]
    if call.background:
        name += f", in about {_roughly(call.background.fraction)} {call.background.tissue}"
    return name if call.status == "confident" else f"Closest to {in_sentence(name)}"


def headline(explanation: Explanation) -> str:
    """The outcome and the answer, on one line."""
    status = explanation.call.status
    return f"{'Confident call' if status == 'confident' else OUTCOMES[status]}: {finding(explanation)}."


def grounds(explanation: Explanation) -> str:
    """The reason for the outcome, what else is possible, and what the answer does not rule out."""
    call, names = explanation.call, explanation.model.card.class_names
    sentences = [call.reason]
    if others := also_possible(call):
        listed = ", ".join(
            f"{in_sentence(names[label])} ({chance(call.probabilities[label])})" for label in others
        )
        sentences.append(f"Also possible: {listed}.")
    if call.label is None:
        sentences.append("This does not mean that the sample is free of disease.")
    elif is_normal(call.label):
        sentences.insert(0, _what_is_missed(call))
    return " ".join(sentences)


def answer_facts(explanation: Explanation) -> dict[str, str]:
    """What goes with the answer, the most urgent first. A fact that does not apply is left out."""
    call = explanation.call
    facts = {}
    if call.possible_swap:
        facts[SWAP] = (
            f"The patient is given as {explanation.clinical.sex}, but the sample's expression is {call.expressed_sex}."
        )
    if call.family:
        facts["Family"] = (
            f"{call.family.name} ({chance(call.family.probability)}), though the type is uncertain."
        )
    if name := lead(call):
        facts["Lead"] = (
            f"Nearest to the reference profile of {in_sentence(name)}. This is a lead, not a call."
        )
    facts["Next step"] = next_step(call)
    if record := track_record(explanation):
        facts["Track record"] = record
    facts["Sample quality"] = sample_quality(explanation)
    return facts


def lead(call: Call) -> str:
    """The name of the type whose reference profile the sample resembles, if that is a lead."""
    return TCGA_NAMES.get(call.resembles, call.resembles) if call.resembles else ""


def next_step(call: Call) -> str:
    if call.possible_swap:
        return "Confirm the sample's identity with the laboratory before using this result."
    if is_normal(call.label) and call.cause in _NEXT_STEPS_IF_NORMAL:
        return _NEXT_STEPS_IF_NORMAL[call.cause]
    if call.cause == "clear" and call.status != "confident":
        return NEXT_STEPS["close_call" if call.label else "unfamiliar"]
    return NEXT_STEPS[call.cause]


def track_record(explanation: Explanation) -> str:
    """How often calls like this one were right, or nothing where that is not known."""
    if not (record := explanation.model.track_record(explanation.call)):
        return ""
    start = (
        f"{OUTCOMES[explanation.call.status]} calls like this were right in {_of(record.right, record.total)}"
    )
    if record.studies:
        studies = f"{record.studies} studies" if record.studies > 1 else "one study"
        return f"{start} samples from other laboratories ({studies})."
    return f"{start} test samples of its own cohort; untested in other laboratories."


def sample_quality(explanation: Explanation) -> str:
    needed = len(explanation.placement.measured)
    measures = f"{needed - explanation.missing_genes:,} of the model's {needed:,} genes measured"
    if explanation.receipt.unit == "counts":
        total = np.nansum(explanation.profile.values)
        counts = f"{total / 1e6:,.1f} million" if total >= 1e6 else f"{total:,.0f}"
        measures = f"{counts} counts; {measures}"
    if fault := _FAULTS_OF_QUALITY.get(explanation.call.cause):
        return f"{fault}. {measures}."
    return f"Adequate. {measures}." if explanation.call.status == "confident" else f"{measures}."


def unnamed_types(model: TrainedModel) -> str:
    """What the model never considers."""
    others = f"anything else outside its {len(model.classes)} types"
    if not model.unnamed_types:
        return f"This model cannot name anything outside its {len(model.classes)} types."
    return f"This model cannot name {', '.join(map(in_sentence, model.unnamed_types))}, or {others}."


def differential_key(panel: Panel) -> str:
    key = "Probabilities suppose that the sample is of a type that the model knows."
    if panel.parting:
        key += " The stains are those that best part these types."
    return key


def markers_key(explanation: Explanation, labels: Sequence[str]) -> str:
    """How to read the marker panel, beside the ranges of the types `labels`."""
    sentences = [
        "RNA of all the sample's cells, not a stain: it gives no receptor status and no advice on treatment."
    ]
    if background := explanation.call.background:
        sentences.append(f"The {background.tissue} in it adds its own markers and dilutes the tumour's.")
    scale = "as in the file" if explanation.model.normaliser.prescaled else "log2"
    sentences.append(f"A track runs from no expression to the most seen in any type; figures are {scale}.")
    if labels:
        sentences.append(
            "A band spans the middle 80% of a type's training samples, where the model has them."
        )
    if any(map(is_normal, labels)):
        sentences.append("Normal tissue's is of all organs together.")
    return " ".join(sentences)


def type_facts(model: TrainedModel, label: str) -> dict[str, str]:
    """How the model fared on one type, in test patients of its own cohort."""
    by_class = model.test.by_class
    samples, called, right = (int(by_class.at[label, column]) for column in ("samples", "called", "right"))
    return {
        "Type": class_name(model, label),
        "Sensitivity": f"{_of(right, samples)} true cases found" if samples else "no test sample",
        "Predictive value": f"{_of(right, called)} calls right" if called else "never called in the test",
        "Learnt from": f"{model.card.training_sizes[label]:,} samples",
    }


def quality_facts(explanation: Explanation) -> dict[str, str]:
    """How the sample's file was read."""
    receipt, needed, missing = explanation.receipt, len(explanation.placement.x), explanation.missing_genes
    facts = {
        "File": receipt.file,
        "Format": f"{receipt.format}; gene ids: {receipt.id_type}",
        "Unit": f"{UNITS[receipt.unit]} ({receipt.unit_reason})",
        "Rows": f"{receipt.rows:,}: {receipt.matched:,} matched to a gene, {receipt.merged:,} merged into "
        f"another row, {receipt.unmatched:,} not recognised",
        "Model's genes": f"{_of(needed - missing, needed)} have a value",
    }
    if missing:
        facts["Model's genes"] += "; what is missing is estimated from the others, not taken as zero"
    if explanation.call.expressed_sex:
        facts["Sex by expression"] = explanation.call.expressed_sex.capitalize()
    if receipt.notes:
        facts["Notes"] = " ".join(receipt.notes)
    return facts | {"SHA-256": receipt.sha256}


def version_facts(model: TrainedModel) -> dict[str, str]:
    card = model.card
    return {
        "Model": f"{card.name}: {members(model)}, {len(model.classes)} types, seed {card.seed}, "
        f"cohort {card.cohort_sha256[:12]}, trained with GraphGONet {card.version}",
        "Versions": f"GraphGONet {_installed_version()}; {card.ontology} {card.ontology_version}",
    }


@cache
def _installed_version() -> str:
    return version("graphgonet")


def _what_is_missed(call: Call) -> str:
    if call.cause == "unvalidated":
        return "This does not rule out disease: even a large tumour might be missed."
    if call.detection_limit is None:
        return "This does not rule out disease: a tumour that is a small part of the sample would be missed."
    limit = f"{call.detection_limit:.0%}"
    return f"This does not rule out disease: a tumour under about {limit} of the sample would be missed."


def _roughly(share: float) -> str:
    """To the nearest ten per cent, which is as well as a share is known, and never none or all.

    >>> _roughly(0.42), _roughly(0.97)
    ('40%', '90%')
    """
    return f"{min(max(round(share, 1), 0.1), 0.9):.0%}"


def _of(part: int, whole: int) -> str:
    """Counts, with a percentage rounded down. "12 of 12" gets none: it does not show 100%."""
    return f"{part:,} of {whole:,}" + (f" ({part * 1000 // whole / 10}%)" if part < whole else "")
