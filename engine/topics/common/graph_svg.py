"""A drawing as SVG: the picture in the editor, in the report and in a download."""

import re
import textwrap
import unicodedata
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from ...basics import Floats
from ...graph.dag import Edge
from ...graph.diagram import Point
from ...graph.layout import DESKTOP, PHONE, layout
from ...graph.routing import ARROW_LENGTH, CORNER_RADIUS, Router, points_on
from .charts import GREY
from .graph_drawing import Drawing

_FONT_SIZE, _LINE_HEIGHT, _LINE_LENGTH = 14, 17, 22
_MARGIN = 16
_INK, _PAPER, _NOTE_INK = "#1B1F24", "#F4F6F8", "#5B616B"


def _printable(text: str) -> str:
    """XML cannot hold most control characters, even escaped."""
    return re.sub("[\x00-\x1f\ud800-\udfff\ufffe\uffff]", " ", text)


def _lines(drawing: Drawing, name: str) -> list[str]:
    """At most two lines of the name, keeping its end, where similar names tend to differ; then the note."""
    text = _printable(drawing.label(name))
    lines = textwrap.wrap(text, _LINE_LENGTH) or [text]
    if len(lines) > 2:
        lines = [lines[0], "…" + text[1 - _LINE_LENGTH :]]
    return [*lines, _printable(drawing.node_notes[name])] if name in drawing.node_notes else lines


def _width(line: str) -> float:
    """An estimate for a sans-serif font, since the browser's own is not known here."""

    def ems(character: str) -> float:
        if character in "mwMW@%…" or unicodedata.east_asian_width(character) in "WF":
            return 0.95
        return 0.3 if character in " .,:;'|!()[]-fijlrtI" else 0.68 if character.isupper() else 0.56

    return _FONT_SIZE * sum(map(ems, line))


def _sizes(drawing: Drawing) -> dict[str, Point]:
    lines = {name: _lines(drawing, name) for name in drawing.graph.nodes}
    return {
        name: (round(max(40, max(map(_width, own)) + 22)), _LINE_HEIGHT * len(own) + 15) for name, own in lines.items()
    }


def node_positions(drawing: Drawing) -> dict[str, Point]:
    """Where each node is drawn."""
    return layout(drawing.folded.graph, _sizes(drawing.folded), drawing.positions, PHONE if drawing.narrow else DESKTOP)


def _add(parent: Element, tag: str, text: str | None = None, **attributes: object) -> Element:
    element = SubElement(
        parent, tag, {name.strip("_").replace("_", "-"): str(value) for name, value in attributes.items()}
    )
    element.text = text
    return element


def _coordinates(points: Floats) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)


def _arrowhead(group: Element, before: Floats, base: Floats) -> None:
    forward = (base - before) / max(np.hypot(*(base - before)), 1e-9) * ARROW_LENGTH
    side = forward[::-1] * (0.45, -0.45)
    corners = base + np.array([forward, side - forward / 8, -side - forward / 8])
    _add(group, "polygon", points=_coordinates(corners), fill="currentColor")


def _link(svg: Element, drawing: Drawing, pair: Edge, curve: Floats, hidden: bool) -> None:
    colour = drawing.hidden_cause_colour(pair) if hidden else drawing.edge_colours.get(pair)
    unsure = not hidden and pair in drawing.unsure
    note = "" if hidden else drawing.note_on(pair)
    classes = ["link", "hidden" if hidden else "edge", "unsure" if unsure else "", "coloured" if colour else ""]
    ends = " ".join(str(drawing.graph.nodes.index(name)) for name in pair)
    group = _add(svg, "g", class_=" ".join(filter(None, classes)), data_ends=ends, color=colour or GREY)
    title = "{} and {} share a hidden cause" if hidden else "{} → {}" + (", direction unsure" if unsure else "")
    _add(group, "title", _printable(title.format(*map(drawing.label, pair))))
    _add(
        group,
        "path",
        d=f"M{_coordinates(curve[:1])} C{_coordinates(curve[1:])}",
        fill="none",
        stroke="currentColor",
        stroke_width=2.4 if colour else 2 if hidden else 1.5,
        stroke_linecap="round",
        stroke_dasharray="0.5 5" if hidden else "6 6" if unsure else "none",
    )
    _arrowhead(group, curve[2], curve[3])
    if hidden:
        _arrowhead(group, curve[1], curve[0])
    if note:
        x, y = points_on(curve, np.array([0.45]))[0].round(1)
        label, width = _add(group, "g", class_="note"), round(_width(note) * 0.8 + 8)
        _add(label, "rect", x=x - width / 2, y=y - 8, width=width, height=16, rx=8, fill=_PAPER)
        _add(label, "text", _printable(note), x=x, y=y + 4, font_size=11, fill=_NOTE_INK)


def _node(svg: Element, drawing: Drawing, name: str, at: Point, size: Point) -> None:
    colour = drawing.node_colours.get(name)
    group = _add(
        svg,
        "g",
        class_="node coloured" if colour else "node",
        data_ends=drawing.graph.nodes.index(name),
        transform=f"translate({at[0]},{at[1]})",
        color=colour or GREY,
    )
    _add(group, "title", _printable(drawing.label(name)))
    box = {"x": -size[0] / 2, "y": -size[1] / 2, "width": size[0], "height": size[1], "rx": CORNER_RADIUS}
    _add(group, "rect", None, **box, fill=_PAPER, stroke="currentColor", stroke_width=2.4 if colour else 1)
    lines = _lines(drawing, name)
    for row, line in enumerate(lines):
        y = (row - (len(lines) - 1) / 2) * _LINE_HEIGHT + 0.34 * _FONT_SIZE
        if name in drawing.node_notes and row == len(lines) - 1:
            _add(group, "text", line, y=round(y, 1), fill=_NOTE_INK, font_size=11.5, class_="role")
        else:
            _add(group, "text", line, y=round(y, 1), fill=_INK)


def to_svg(drawing: Drawing) -> str:
    """A standalone picture without ids or styles. `data-ends` holds each shape's places among the drawn nodes."""
    drawing = drawing.folded
    graph, sizes, positions = drawing.graph, _sizes(drawing), node_positions(drawing)
    router = Router(positions, sizes)
    svg = Element("svg")
    outline = [np.add(positions[name], np.outer((-0.5, 0.5), sizes[name])) for name in graph.nodes]
    for pairs, hidden in ((graph.confounded, True), (graph.arrows, False)):
        for pair in pairs:
            # Of two arrows between the same nodes, the one that takes longer bends aside.
            returns = bool(back := graph.lags(*pair[::-1])) and (graph.lags(*pair), pair) > (back, pair[::-1])
            curve = router.route(*pair, arc=hidden or returns)
            _link(svg, drawing, pair, curve, hidden)
            outline.append(points_on(curve, np.linspace(0, 1, 9)))
    for name in graph.nodes:
        _node(svg, drawing, name, positions[name], sizes[name])
    corners = np.vstack(outline or [np.zeros((1, 2))])
    left, top = (corners.min(axis=0) - _MARGIN).round().astype(int)
    width, height = (np.ptp(corners, axis=0) + 2 * _MARGIN).round().astype(int)
    svg.attrib = {
        "xmlns": "http://www.w3.org/2000/svg",
        "viewBox": f"{left} {top} {width} {height}",
        "width": str(width),
        "height": str(height),
        "font-family": "Helvetica, Arial, sans-serif",
        "font-size": str(_FONT_SIZE),
        "text-anchor": "middle",
    }
    return tostring(svg, encoding="unicode")
