"""What the shipped Gene Ontology says of any id, in any branch. Quicker than loading it as an ontology."""

import gzip
import re
from functools import cache
from typing import NamedTuple

from graphgonet_core.locations import KNOWLEDGE

_STANZA = re.compile(r"\nid: (GO:\d+)\nname: (.+)\nnamespace: (.+)((?:\nalt_id: .+)*)")


class Entry(NamedTuple):
    id: str
    name: str
    branch: str

    @property
    def obsolete(self) -> bool:
        return self.name.startswith("obsolete ")


@cache
def go_catalogue() -> dict[str, Entry]:
    """Every term, under its id and under those that were merged into it.

    >>> go_catalogue()["GO:0005634"]
    Entry(id='GO:0005634', name='nucleus', branch='cellular component')
    """
    text = gzip.decompress((KNOWLEDGE / "go-basic.obo.gz").read_bytes()).decode()
    entries = {}
    for term, name, namespace, merged in _STANZA.findall(text):
        entry = Entry(term, name, namespace.replace("_", " "))
        entries.update(dict.fromkeys([term, *merged.split()[1::2]], entry))
    return entries
