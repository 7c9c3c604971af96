// The SVG that Python drew: its shapes by name, the view onto it, and the lines that follow a drag.

const ARROW_LENGTH = 9;
const MARGIN = 14;
const LARGEST_FIT = 1.2;
const [LEAST_HEIGHT, MOST_HEIGHT] = [360, 760];

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function addShape(parent, tag, attributes = {}) {
  const shape = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
  return shape;
}

// Where the line from a node's centre to a point leaves the node's box. A bare point has no box.
function border(node, toward) {
  const [dx, dy] = [toward.x - node.x, toward.y - node.y];
  const share = node.element ? Math.min((node.halfWidth + 2) / Math.abs(dx), (node.halfHeight + 2) / Math.abs(dy), 1) : 0;
  return { x: node.x + dx * share, y: node.y + dy * share };
}

function straighten(group, first, second) {
  const ends = [border(first, second), border(second, first)];
  group.querySelectorAll("polygon").forEach((head, place) => {
    const [tip, tail] = [ends[1 - place], ends[place]];
    const length = Math.hypot(tip.x - tail.x, tip.y - tail.y) || 1;
    const [x, y] = [((tip.x - tail.x) / length) * ARROW_LENGTH, ((tip.y - tail.y) / length) * ARROW_LENGTH];
    const base = { x: tip.x - x, y: tip.y - y };
    head.setAttribute("points", [tip.x, tip.y, base.x + 0.45 * y, base.y - 0.45 * x, base.x - 0.45 * y, base.y + 0.45 * x]);
    ends[1 - place] = base;
  });
  for (const path of group.querySelectorAll("path")) path.setAttribute("d", `M${ends[0].x},${ends[0].y} L${ends[1].x},${ends[1].y}`);
}

class Picture {
  nodes = [];
  links = [];
  view = { x: 0, y: 0, scale: 1 };
  // Whether the user has panned or zoomed, after which the view is theirs.
  steered = false;

  constructor(stage) {
    this.stage = stage;
  }

  load({ svg, names, editable }) {
    this.stage.innerHTML = svg;
    this.svg = this.stage.firstElementChild;
    const { x, y, width, height } = this.svg.viewBox.baseVal;
    this.extent = { x, y, width, height };
    const item = (element) => {
      element.setAttribute("role", "button");
      element.setAttribute("tabindex", "-1");
      element.setAttribute("aria-label", element.querySelector("title").textContent);
      const kind = ["node", "edge", "hidden"].find((name) => element.classList.contains(name));
      return { element, kind, names: element.dataset.ends.split(" ").map((place) => names[place]) };
    };
    this.nodes = [...this.svg.querySelectorAll(".node")].map((element) => {
      const { e, f } = element.transform.baseVal[0].matrix;
      const box = element.querySelector("rect");
      const halfWidth = box.width.baseVal.value / 2;
      if (editable) {
        const handle = addShape(element, "g", { class: "handle", transform: `translate(${halfWidth + 2},0)` });
        addShape(handle, "circle", { r: 8.5 });
        addShape(handle, "path", { d: "M-4 0H4M1-3l3 3-3 3" });
      }
      return { ...item(element), x: e, y: f, halfWidth, halfHeight: box.height.baseVal.value / 2 };
    });
    this.links = [...this.svg.querySelectorAll(".link")].map((element) => {
      element.appendChild(element.querySelector("path").cloneNode()).classList.add("hit");
      return item(element);
    });
    this.show();
  }

  get items() {
    return [...this.nodes, ...this.links];
  }

  // An edge is found either way round, so that it stays selected when it is reversed.
  find(wanted) {
    const found = this.items.filter(({ kind, names }) => kind === wanted?.kind && wanted.names.every((name) => names.includes(name)));
    return found.find(({ names }) => names[0] === wanted.names[0]) ?? found[0];
  }

  node(name) {
    return this.find({ kind: "node", names: [name] });
  }

  linksOf(node) {
    return this.links.filter((link) => link.names.includes(node.names[0]));
  }

  nodeAt({ x, y }, except) {
    return this.nodes.find((node) => node !== except && Math.abs(x - node.x) <= node.halfWidth && Math.abs(y - node.y) <= node.halfHeight);
  }

  // The nearest node in a direction; distance to the side counts double.
  neighbour(from, [dx, dy]) {
    const ahead = (node) => (node.x - from.x) * dx + (node.y - from.y) * dy;
    const cost = (node) => ahead(node) + 2 * Math.abs((node.x - from.x) * dy + (node.y - from.y) * dx);
    return this.nodes.filter((node) => ahead(node) > 0).sort((a, b) => cost(a) - cost(b))[0];
  }

  place(node, { x, y }) {
    Object.assign(node, { x, y });
    node.element.setAttribute("transform", `translate(${x},${y})`);
    for (const link of this.linksOf(node)) straighten(link.element, ...link.names.map((name) => this.node(name)));
  }

  ghost(twoHeads) {
    const group = addShape(this.svg, "g", { class: twoHeads ? "ghost dotted" : "ghost" });
    for (const tag of twoHeads ? ["path", "polygon", "polygon"] : ["path", "polygon"]) addShape(group, tag);
    return group;
  }

  pointOf(event) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(this.svg.getScreenCTM().inverse());
    return { x, y };
  }

  get window() {
    const [width, height] = [this.stage.clientWidth / this.view.scale, this.stage.clientHeight / this.view.scale];
    return { x: this.view.x - width / 2, y: this.view.y - height / 2, width, height };
  }

  sees({ x, y, width = 0, height = 0 }) {
    const seen = this.window;
    return x >= seen.x && y >= seen.y && x + width <= seen.x + seen.width && y + height <= seen.y + seen.height;
  }

  show() {
    this.svg.setAttribute("viewBox", Object.values(this.window).join(" "));
  }

  fit() {
    const { x, y, width, height } = this.extent;
    const across = clamp((this.stage.clientWidth - 2 * MARGIN) / width, 0.05, LARGEST_FIT);
    const tall = clamp(height * Math.min(across, 1) + 2 * MARGIN, LEAST_HEIGHT, MOST_HEIGHT);
    this.stage.style.height = `${tall}px`;
    this.view = { x: x + width / 2, y: y + height / 2, scale: Math.min(across, (tall - 2 * MARGIN) / height) };
    this.steered = false;
    this.show();
  }

  pan(dx, dy) {
    this.view.x += dx;
    this.view.y += dy;
    this.steered = true;
    this.show();
  }

  zoom(factor, about = this.view) {
    const scale = clamp(this.view.scale * factor, 0.05, 3);
    const share = 1 - this.view.scale / scale;
    this.view.scale = scale;
    this.pan((about.x - this.view.x) * share, (about.y - this.view.y) * share);
  }
}
