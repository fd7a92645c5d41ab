"""The sparse network-regularised SVM: a small connected gene module, and the terms enriched in it."""

from graphgonet_core.snsvm.analysis import analyse
from graphgonet_core.snsvm.complexes import complex_network
from graphgonet_core.snsvm.estimator import SparseNetworkSVC
from graphgonet_core.snsvm.module import Module
from graphgonet_core.snsvm.network import Network, fetched_string, read_network
from graphgonet_core.snsvm.result import DEMO_RESULT, Result
from graphgonet_core.snsvm.scoring import Scores
from graphgonet_core.snsvm.settings import Cell, Settings
from graphgonet_core.snsvm.solver import InseparableError

__all__ = [
    "DEMO_RESULT",
    "Cell",
    "InseparableError",
    "Module",
    "Network",
    "Result",
    "Scores",
    "Settings",
    "SparseNetworkSVC",
    "analyse",
    "complex_network",
    "fetched_string",
    "read_network",
]
