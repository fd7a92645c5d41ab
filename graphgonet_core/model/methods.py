"""A methods paragraph for a paper, from what a saved model says about itself."""

from importlib.metadata import version

from graphgonet_core.model.trained import TrainedModel
from graphgonet_core.ontology.sources import GO

ARCHITECTURE = (
    "Bourgeais V, Zehraoui F, Hanczar B. GraphGONet: a self-explaining neural network encapsulating the Gene "
    "Ontology graph for phenotype prediction on gene expression. Bioinformatics 2022. "
    "doi:10.1093/bioinformatics/btac147"
)
# By a term's source: what its terms are called, and the paper to cite.
SOURCES = {
    GO: (
        "Gene Ontology terms",
        "Ashburner M et al. Gene Ontology: tool for the unification of biology. Nature Genetics 2000. "
        "doi:10.1038/75556",
    ),
    "Reactome": (
        "Reactome pathways",
        "Milacic M et al. The Reactome Pathway Knowledgebase 2024. Nucleic Acids Research 2024. "
        "doi:10.1093/nar/gkad1025",
    ),
    "Cell type": (
        "cell-type and tissue gene sets of the Human Protein Atlas",
        "Karlsson M et al. A single-cell type transcriptomics map of human tissues. Science Advances 2021. "
        "doi:10.1126/sciadv.abh2169",
    ),
    "Hallmark": (
        "hallmark gene sets and groups of them",
        "Liberzon A et al. The Molecular Signatures Database hallmark gene set collection. Cell Systems 2015. "
        "doi:10.1016/j.cels.2015.12.004",
    ),
}


def methods_text(model: TrainedModel) -> str:
    """The verdict of cross-validation, how the model was made and tested, and numbered references."""
    references, parts = [ARCHITECTURE], []
    for source, count in model.graph.terms["source"].value_counts().items():
        if source in SOURCES:
            name, reference = SOURCES[source]
            references.append(reference)
            parts.append(f"{count:,} {name} [{len(references)}]")
        else:
            parts.append(f"{count:,} terms of {source}")
    card = model.card
    ontology = f"{card.ontology}, {card.ontology_version}" if card.ontology_version else card.ontology
    sentences = [
        card.cross_validation.sentence if card.cross_validation else "",
        f"Samples were classified with GraphGONet {version('graphgonet')}, an implementation of the "
        f"self-explaining neural network of Bourgeais et al. [1], using the model “{card.name}”.",
        f"Its network reads {model.genes['gene'].nunique():,} genes through {', '.join(parts)} ({ontology}).",
        _normalisation(model),
        _training(model),
        _augmentation(model),
        _test(model),
    ]
    numbered = [f"[{number}] {reference}" for number, reference in enumerate(references, 1)]
    return "\n".join([" ".join(filter(None, sentences)), "", *numbered])


def _normalisation(model: TrainedModel) -> str:
    steps = (
        ""
        if model.normaliser.prescaled
        else "scaled to the training cohort's median profile, log-transformed and "
    )
    return f"Each sample's values were {steps}standardised by the training cohort's means and spreads."


def _training(model: TrainedModel) -> str:
    card, ensemble = model.card, model.ensemble
    kept = {
        "top": f"its {ensemble.selected:,} most active terms",
        "random": f"{ensemble.selected:,} terms drawn at random",
        "none": "all terms",
    }[card.recipe.selection]
    return (
        f"An ensemble of {len(ensemble):,} such networks, each scoring a sample from {kept}, was trained on "
        f"{sum(card.training_sizes.values()):,} samples of {len(model.classes)} classes with GraphGONet "
        f"{card.version} ({card.recipe.name} recipe, seed {card.seed}). A term's relevance is its activation "
        "times its output weight for the class, averaged over the ensemble."
    )


def _augmentation(model: TrainedModel) -> str:
    card = model.card
    if not card.calibration.for_biopsies:
        return ""
    steps = ["mixed with normal tissue"] if card.recipe.mixing else []
    if card.recipe.shifting:
        steps.append("shifted as the cohort's studies or batches differ from each other")
    return (
        f"During training, samples were given noise and, as far as the cohort allowed, {' and '.join(steps)}."
    )


def _test(model: TrainedModel) -> str:
    samples = len(model.reference.patients)
    if not samples:
        return "No patients were kept for a test."
    return (
        f"On {samples:,} samples of patients who had no part in training, the likeliest class was right for "
        f"{model.test.accuracy:.1%} (balanced accuracy {model.test.balanced_accuracy:.1%})."
    )
