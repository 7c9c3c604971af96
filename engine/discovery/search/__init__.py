"""The graph search, the stability of its edges, and the evidence for any one edge."""

from .batch_changes import BatchChange
from .discovery import Discovery, SetAside, discover
from .evidence import EdgeEvidence, edge_evidence
from .honesty import Conflict
from .stability import Stability, stability

__all__ = [
    "BatchChange",
    "Conflict",
    "Discovery",
    "EdgeEvidence",
    "SetAside",
    "Stability",
    "discover",
    "edge_evidence",
    "stability",
]
