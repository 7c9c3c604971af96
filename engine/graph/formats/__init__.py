"""Graphs as text: DAGitty, DOT and edge lists in and out, and Tetrad's text and GML in."""

from .reading import ImportedGraph, read_graph
from .writing import to_dagitty, to_dot, to_edge_list

__all__ = ["ImportedGraph", "read_graph", "to_dagitty", "to_dot", "to_edge_list"]
