"""What the default vocabulary leaves out. The rules read the ontology, never a cohort."""

from dataclasses import dataclass, replace

import pandas as pd

from graphgonet_core.ontology.terms import Ontology

NEAR_COPY = 0.9  # the share of a term's genes


@dataclass(frozen=True)
class Rule:
    """Leaves out the terms whose name has one of `words` but not `unless`, and all at or below `branches`.

    The words are regular expressions, parted by commas, and letter case does not matter.
    """

    words: str
    unless: str = "^$"
    branches: tuple[str, ...] = ()

    @property
    def pattern(self) -> str:
        return "|".join(word.strip() for word in self.words.split(","))


RULES = {
    "Drugs, poisons and other exposures": Rule(
        r"""xenobiotic, \bdrug, \btoxi[cn], detoxification, antibiotic, alkaloid, cocaine, morphine, amphetamine,
        nicotine, caffeine, ethanol\b, alcohol, dexamethasone, forskolin, hydroxyurea, phorbol, cisplatin,
        stilbenoid, phenylpropanoid, flavonoid, arsenic, organophosphorus, dioxin, anesthetic, herbicide,
        insecticide, response to .* ion$, response to .* compound$, response to ether, response to ketone,
        response to amine, response to salt, acid chemical, radiation, ultraviolet, \bUV\b, X-ray,
        light stimulus, visible light, light intensity, electrical stimulus, allograft,
        response to (?:testosterone|estradiol|corticosterone)"""
    ),
    "What a whole person does, and no piece of tissue": Rule(
        r"""behavior, learning, memory$, \bcognition, sleep, perception, phototransduction, detection of .*stimulus,
        blood pressure, heart, cardi[ao], SA node, AV node, bundle of His, Purkinje, thermogenesis,
        temperature homeostasis, appetite, dietary, response to food, response to .*activity, response to pain,
        reflex, startle, neuromuscular, musculoskeletal, locomot, photoperiod, multicellular organism""",
        branches=("GO:0007610", "GO:0007600"),  # behavior, sensory perception
    ),
    "The embryo, the placenta and the germ line": Rule(
        r"""embryo, gastrulation, epiboly, axis elongation, germ layer, ectoderm, mesoderm, endoderm, neural crest,
        neural tube, placenta, trophoblast, pregnancy, parturition, decidual, germ cell, meio[st]i, sperm,
        oocyte, oogenesis, \begg\b, fertiliz, acrosom, gamet, Sertoli, gonad\b, \bsex, reproduct, copulation,
        ovulation, estrous""",
        branches=("GO:0009790", "GO:0007389", "GO:0019953"),  # embryo, pattern specification, reproduction
    ),
    "The building of organs, whose genes adults reuse elsewhere": Rule(
        "morphogenesis, development, organ growth, tissue growth, organ maturation, regeneration",
        unless="(?:cell|cyte|epidermis|neuron) development$",
    ),
    "The forming of particular structures, for the same reason": Rule(
        r"""nephron, nephric, glomerular epi, mesangi, podocyte, renal filtration cell, tube formation,
        trabecula, cushion, (?:layer|valve|nerve|cortex|organ) formation, mammary gland epithelial,
        ossification, \bbone\b, osteo, chondrocyte, cartilage, odonto, tooth, enamel, amelogenesis, biomineral,
        skin epidermis, \bhair\b, molting, \bear\b, auditory, mechanoreceptor, photoreceptor, retina\b,
        retinal (?:rod|cone|ganglion), \blens\b, \beye\b, (?:fore|mid|hind)brain, cerebr, cerebell, telenceph,
        spinal cord, dopaminergic neuron, pancreatic (?:beta )?cell, myogenesis, myoblast, myotube,
        muscle cell (?:differentiation|development), adipogenesis, fat cell""",
        unless="bone marrow",
    ),
    "The wiring of nerves, whose adhesion and guidance genes any growing tissue uses": Rule(
        r"""axon guidance, axonogenesis, axon extension, axonal fasciculation, neuron migration, neuron projection,
        neuron cell-cell adhesion, neuron recognition, dendrite, dendritic spine, synaptic membrane adhesion,
        synap\w+ .*(?:assembly|organization), synapse (?:assembly|organization|maturation|pruning|structure)"""
    ),
    "Other organisms' processes": Rule(
        r"\bhost\b, symbio, secondary metabol, encapsulating, cell wall, cuticle",
        branches=("GO:0016032",),  # viral process
    ),
    "Every cell's machinery, named after one place where it works": Rule(
        r"synaptic vesicle lumen acidification, translation at \w*synapse"
    ),
    "Names that claim a direction, which expression cannot show": Rule(
        "^positive regulation of, ^negative regulation of, ^lowered by"
    ),
    "Variants of a parent's name": Rule("^regulation, ^cellular response to"),
}


def left_out(ontology: Ontology) -> pd.Series:
    """The first rule that each pruned term falls under, by term id."""
    names, edges = ontology.terms["name"].astype("string[pyarrow]"), ontology.edges
    reasons = pd.Series(None, names.index, dtype=object)
    for reason, rule in RULES.items():
        below = set(rule.branches)
        while further := set(edges["child"][edges["parent"].isin(below)]) - below:
            below |= further
        named, spared = (
            names.str.contains(pattern, case=False).astype(bool) for pattern in (rule.pattern, rule.unless)
        )
        reasons[reasons.isna() & ((named & ~spared) | names.index.isin(below))] = reason
    return reasons.dropna()


def pruned(ontology: Ontology) -> Ontology:
    """Without the terms that the rules leave out, and then without those that only repeat a child."""
    ontology = _without(ontology, left_out(ontology).index)
    return _without(ontology, _near_copies(ontology))


def _near_copies(ontology: Ontology) -> pd.Index:
    """The terms, roots aside, that have nearly all their genes from one child."""
    sizes, edges = ontology.propagated()["term"].value_counts(), ontology.edges
    repeats = edges["child"].map(sizes) >= NEAR_COPY * edges["parent"].map(sizes)
    return pd.Index(edges["parent"][repeats]).intersection(pd.Index(edges["child"]))


def _without(ontology: Ontology, gone: pd.Index) -> Ontology:
    """The genes and children of the terms that go pass to their nearest ancestors that stay."""
    steps = ontology.edges[ontology.edges["child"].isin(gone)].set_axis(["gone", "heir"], axis=1)

    def passed_up(pairs: pd.DataFrame, column: str) -> pd.DataFrame:
        settled = []
        while not pairs.empty:
            moving = pairs[column].isin(gone)
            settled.append(pairs[~moving])
            moved = pairs[moving].merge(steps, left_on=column, right_on="gone")
            pairs = moved.assign(**{column: moved["heir"]})[pairs.columns].drop_duplicates()
        return pd.concat(settled).drop_duplicates().sort_values(list(pairs.columns), ignore_index=True)

    return replace(
        ontology,
        terms=ontology.terms.drop(gone),
        edges=passed_up(ontology.edges[~ontology.edges["child"].isin(gone)], "parent"),
        annotations=passed_up(ontology.annotations, "term"),
    )
