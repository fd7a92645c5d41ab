"""Rebuild the Gene modules example from shipped files: the SVM result, and a small model of the same cohort.

python benchmarks/module_example.py
"""

from graphgonet_core import train
from graphgonet_core.locations import EXAMPLES
from graphgonet_core.profiles import read_cohort
from graphgonet_core.snsvm import DEMO_RESULT, analyse, complex_network
from graphgonet_core.snsvm.comparison import DEMO_RESULT_MODEL, common_terms

MEMBERS = 8
COHORT = (
    "128 adults with acute lymphoblastic leukaemia of B or T lineage, on Affymetrix U95Av2 arrays "
    "(Chiaretti et al. 2004, as in Bioconductor's ALL). The lineages are easy to tell apart, so this example "
    "shows what a clear result looks like."
)


def main() -> None:
    cohort = read_cohort(
        EXAMPLES / "leukaemia.tsv.gz", EXAMPLES / "leukaemia.labels.tsv", label_column="lineage"
    )
    result = analyse(
        cohort,
        complex_network(),
        name="T- against B-lineage leukaemia",
        description=f"{COHORT} Edges and terms are from the Gene Ontology (Gene Ontology Consortium, CC BY 4.0).",
    )
    result.save(DEMO_RESULT, overwrite=True)
    model = train(cohort, members=MEMBERS, device="cpu", name="Leukaemia lineage", description=COHORT)
    model.save(DEMO_RESULT_MODEL, overwrite=True)
    print(result)
    print(common_terms(model, result).query("enriched")[["class", "name", "rank", "p", "fdr"]].to_string())


if __name__ == "__main__":
    main()
