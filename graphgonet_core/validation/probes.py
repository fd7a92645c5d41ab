"""Whether an array's probe sets are known well enough to learn from."""

from graphgonet_core.errors import InputError
from graphgonet_core.profiles import Profiles

# Related platforms share a third of their probe sets or more. Unrelated ones share a few ids by chance.
FEWEST_MAPPED = 0.1


def check_probes(profiles: Profiles) -> None:
    """Refuse an array with no probe map, or with another platform's."""
    mapped, rows = len(profiles.genes), len(profiles.features)
    if profiles.kind == "probe" and mapped < FEWEST_MAPPED * rows:
        found = f"Only {mapped:,}" if mapped else "None"
        raise InputError(
            f"{found} of the {rows:,} probe sets, such as {profiles.features[0]}, could be matched to a gene. "
            "Give the probe map of this array's platform (--probe-map).",
            "probe_map",
        )
