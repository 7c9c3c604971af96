"""Hidden common causes: what can stand in for them in a fit, and which changes they leave unanswerable."""

from collections.abc import Collection, Iterable

from ..graph.dag import Graph
from ..phrasing import quoted
from .equation import Equation
from .model import Model


def _earlier(graph: Graph, name: str) -> list[str]:
    order = sorted(graph.order, key=lambda other: bool(graph.parents(other)))
    return order[: order.index(name)]


def _unconfounded(graph: Graph, name: str, causes: Collection[str], inputs: Iterable[str]) -> bool:
    """Whether regression on the inputs shows what these parents do: nothing else links them to the variable."""
    cut = graph.without_edges((cause, name) for cause in causes)
    return cut.separated(causes, name, set(inputs).difference(causes))


def regression_inputs(graph: Graph, name: str) -> tuple[str, ...]:
    """The parents, with as many stand-ins for hidden causes as help: one that is a collider can do harm."""
    parents = tuple(sorted(graph.parents(name)))
    if not parents or not graph.confounded:
        return parents
    options = (graph.blanket(name, _earlier(graph, name)), graph.blanket(name, graph.ancestors(name)), parents)
    return max(options, key=lambda inputs: sum(_unconfounded(graph, name, [cause], inputs) for cause in parents))


def unmodelled_ties(model: Model) -> list[str]:
    """Fitted variables whose noise shares a hidden cause with something that their mechanism does not read."""
    graph = model.graph
    return [
        name
        for name in (model.order if graph.confounded else ())
        if model.parents[name]
        and not isinstance(model.mechanisms[name], Equation)
        and not set(graph.blanket(name, _earlier(graph, name))) <= set(model.mechanisms[name].inputs)
    ]


def unidentified(model: Model, changed: Collection[str], held: Collection[str] = ()) -> dict[str, str]:
    """The variables whose response to a change of `changed` the model would get wrong, each with the reason.

    `held` variables are set to the values that they had, and so pass nothing on.
    """
    moving = set(changed)
    reasons: dict[str, str] = {}
    for name in model.order if model.graph.confounded else ():
        causes = [parent for parent in model.parents[name] if parent in moving]
        if name in changed or name in held or not causes:
            continue
        moving.add(name)
        mechanism = model.mechanisms[name]
        if inherited := [reasons[cause] for cause in causes if cause in reasons]:
            reasons[name] = inherited[0]
        elif not isinstance(mechanism, Equation) and not _unconfounded(model.graph, name, causes, mechanism.inputs):
            guilty = [cause for cause in causes if not _unconfounded(model.graph, name, [cause], mechanism.inputs)]
            reasons[name] = (
                f"A hidden common cause links {quoted(guilty or causes)} with “{name}”, so "
                f"the data cannot tell how “{name}” would respond. Measure that cause and add it to the graph, or "
                f"type an equation for “{name}”."
            )
    return reasons
