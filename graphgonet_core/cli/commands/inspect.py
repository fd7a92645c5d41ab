"""`graphgonet inspect`: what a model is, how well it does, and what it goes by."""

from typing import Annotated

from typer import Option

from graphgonet_core.cli import options
from graphgonet_core.cli.console import show, show_json


def command(
    folder: options.ModelFolder = None,
    as_json: options.AsJson = False,
    methods: Annotated[
        bool, Option("--methods", help="Print a methods paragraph for a paper, with versions and references.")
    ] = False,
    quiet: options.Quiet = False,
) -> None:
    """Describe a model: its classes, test results and each class's most relevant terms."""
    from graphgonet_core import load_model
    from graphgonet_core.cli.performance import performance_text, validation_text

    model = load_model(folder)
    if as_json:
        show_json(model.summary() | {"methods": model.methods()})
        return
    if methods:
        show(model.methods())
        return
    card = model.card
    heading = (
        f"{card.name}: {len(model.ensemble)} members, each keeping {model.ensemble.selected} of {len(model.graph):,} "
        f"terms ({card.ontology}, {card.ontology_version}); {card.recipe.name} recipe, seed {card.seed}."
    )
    tops = {name: model.top_terms(label, 5)["heading"] for label, name in card.class_names.items()}
    terms = [f"{name}: {'; '.join(headings)}" for name, headings in tops.items() if len(headings)]
    verdict = validation_text(card.cross_validation)
    parts = [
        heading,
        verdict,
        card.description,
        "\n".join(card.notes),
        performance_text(model.test),
        "\n".join(terms),
        f"Sites for --site: {', '.join(model.sites)}." if model.sites else "",
    ]
    show("\n\n".join(filter(None, parts)))
