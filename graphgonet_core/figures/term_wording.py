"""What the page and the reports say about terms and their genes, as plain text."""

import numpy as np
import pandas as pd

from graphgonet_core.explanation.evidence import Evidence, TermEvidence
from graphgonet_core.explanation.term_detail import TermDetail
from graphgonet_core.figures.wording import members
from graphgonet_core.model.headings import HEADING_GENES
from graphgonet_core.model.trained import TrainedModel
from graphgonet_core.ontology.sources import GO

HEADINGS_KEY = (
    "A term is a named set of genes. It is shown under its name only if the set as a whole stands out in this "
    "type, and otherwise under its leading genes."
)
BARS_KEY = f"{HEADINGS_KEY} Terms with the same genes share a bar, a segment each."
SUBGRAPH_KEY = (
    "Each term of the bars with its leading genes, darker for more relevance. Grey boxes are the sources, and "
    "the broader terms that join others. A dashed line passes through terms that are not drawn."
)
UNSUPPORTED = (
    "This set of genes as a whole does not stand out in this type. The term counts as a carrier of a few of "
    "them, so read the genes and not its name."
)


def evidence_summary(model: TrainedModel, evidence: Evidence) -> str:
    names = model.card.class_names
    aim = names[evidence.target] + (f" rather than {names[evidence.versus]}" if evidence.versus else "")
    against = "Under 1%" if evidence.against < 0.01 else f"{evidence.against:.0%}"
    return (
        f"Relevance is what a term adds to the score for {aim}, averaged over {members(model)}. "
        f"{against} of the evidence points against it. "
        f"Genes are called higher or lower than in {evidence.terms[0].compared_with}."
    )


def bars_key(evidence: Evidence) -> str:
    """`BARS_KEY`, and how the sources share the bars."""
    sources = {term.source for term in evidence.terms}
    if GO not in sources:
        return BARS_KEY
    share = "; other sources get at most half of the bars" if len(sources) > 1 else ""
    return f"{BARS_KEY} GO is the Gene Ontology{share}."


def support(model: TrainedModel, term: TermEvidence) -> str:
    return f"{round(term.support * len(model.ensemble))} of {members(model)}"


def drivers(term: TermEvidence) -> str:
    """`TermEvidence.in_words`, short enough to stand under the heading: each gene shown, with its direction."""
    if term.direction == "unmeasured":
        return "genes not in the file"
    sides = term.by_direction(HEADING_GENES)
    if not term.supported and len(sides) == 1:  # the heading has named them
        return f"{'gene' if len(term.genes) == 1 else 'genes'} {next(iter(sides))}"
    listed = "; ".join(f"{', '.join(genes)} {side}" for side, genes in sides.items())
    return f"mostly {listed}" if term.one_gene else listed


def key_genes_summary(genes: pd.DataFrame) -> str:
    """For the result of `key_genes`."""
    share = genes["share"].sum()
    subject = "This gene gives" if len(genes) == 1 else f"These {len(genes)} genes give"
    rest = " The rest is spread over other genes." if share < 0.995 else ""
    return f"{subject} {share:.0%} of the relevance of the terms shown.{rest}"


def range_names(model: TrainedModel, target: str, versus: str | None) -> list[str]:
    """The legend of `gene_chart`'s ranges."""
    return [f"Range: {model.card.class_names[label]}" for label in (target, versus) if label]


def genes_key(model: TrainedModel, versus: str | None = None) -> str:
    scale = (
        "as the file gives it" if model.normaliser.prescaled else "in log2 units, so one step is a doubling"
    )
    shares = f" Shares are counted from the mean of {model.card.class_names[versus]}." if versus else ""
    return (
        f"Expression is {scale}. A type's range is its mean in training, and two standard deviations either "
        f"side.{shares} A higher gene does not show that a process is active: a term's genes include its inhibitors."
    )


def term_facts(model: TrainedModel, detail: TermDetail) -> dict[str, str]:
    chosen, genes = detail.member_relevances, detail.genes
    facts = {"Chosen by": f"{len(chosen)} of {members(model)}"}
    if len(chosen):
        low, high = np.quantile(chosen, [0.1, 0.9])
        facts["Relevance"] = f"{chosen.sum() / len(model.ensemble):+.2f}, the mean over all models"
        facts["Spread"] = f"{low:+.2f} to {high:+.2f} in the middle 80% of the models that chose it"
    return facts | {"Genes": f"{genes['symbol'].nunique():,} at or below the term"}
