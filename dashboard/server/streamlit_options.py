"""The options in `.streamlit/config.toml`, which Streamlit itself finds only from the top of a clone."""

import os
import tomllib
from collections.abc import Iterator, Mapping
from importlib.resources import files
from typing import Any

from streamlit import config
from streamlit.config_option import ConfigOption

from graphgonet_core.errors import InputError


def own_options() -> dict[str, Any]:
    """By dotted name, without those that a `STREAMLIT_*` variable sets."""
    text = files("graphgonet_streamlit").joinpath("config.toml").read_text(encoding="utf-8")
    options = _flattened(tomllib.loads(text))
    return {name: value for name, value in options if not os.environ.get(ConfigOption(name).env_var)}


def check_in_force() -> None:
    """Streamlit's defaults send statistics and show tracebacks, which may quote a patient's file."""
    if not all(map(config.is_manually_set, own_options())):
        raise InputError(
            "Streamlit has not found GraphGONet's .streamlit/config.toml. "
            "Run it from the top folder of the clone, or use `graphgonet serve`, which works from any folder."
        )


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
