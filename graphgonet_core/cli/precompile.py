"""`python -m graphgonet_core.cli.precompile`, run at install: no first prediction or page then waits for numba."""

from graphgonet_core import load_model
from graphgonet_core.locations import EXAMPLES
from graphgonet_core.snsvm import Result


def main() -> None:
    """Use each kernel once, which leaves it compiled beside its source. Those of training are left for then."""
    model, example = load_model(), EXAMPLES / "tcga_rectum_examples.tsv.gz"
    model.predict(example)
    model.transform(example)
    for explanation in model.explain(example):
        explanation.record()
    Result.load().enrichment()


if __name__ == "__main__":
    main()
