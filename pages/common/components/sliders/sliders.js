// A control is {name, actual, value, follows, note, folded} with either `levels` or {low, high, step, bars}.
// `actual` is the unit's own value, `value` what the user set, and `follows` where other changes take it.
// Each is a number, the position of a level, or null.

const SETTLE_MS = 250;
// A move that the server never answers must not block the next.
const PATIENCE_MS = 2000;
const MOST_BUTTONS = 5;
const panels = new WeakMap();

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function rangeInput(row, control, choose) {
  const track = add(row, "div", { className: "track" });
  const bars = add(track, "div", { className: "bars" });
  for (const height of control.bars) add(bars, "i").style.height = `${100 * height}%`;
  const moved = add(track, "div", { className: "moved" });
  const share = (value) => Math.min(1, Math.max(0, (value - control.low) / (control.high - control.low)));
  const mark = add(track, "div", { className: "mark", title: "The actual value" });
  const limits = { min: control.low, max: control.high, step: control.step };
  const slider = add(track, "input", { type: "range", ariaLabel: control.name, ...limits });
  const box = add(row, "input", { type: "number", step: "any", ariaLabel: `Exact value of ${control.name}` });
  const decimals = Math.min(100, Math.max(0, 1 - Math.floor(Math.log10(control.step))));
  slider.oninput = () => choose(slider.valueAsNumber, false);
  slider.onchange = () => choose(slider.valueAsNumber, true);
  box.onchange = () => {
    const typed = control.whole ? Math.max(0, Math.round(box.valueAsNumber)) : box.valueAsNumber;
    choose(Number.isFinite(typed) ? typed : null, true);
  };
  return (shown, actual, isSet) => {
    slider.value = shown;
    if (!box.matches(":focus")) box.value = isSet ? shown : Number(shown.toFixed(decimals));
    const [from, to] = [share(actual), share(shown)];
    mark.style.left = `${100 * from}%`;
    moved.style.left = `${100 * Math.min(from, to)}%`;
    moved.style.width = `${100 * Math.abs(to - from)}%`;
  };
}

function levelButtons(row, control, choose) {
  const group = add(row, "div", { className: "levels", role: "group", ariaLabel: control.name });
  const buttons = control.levels.map((level, position) =>
    add(group, "button", { textContent: level, onclick: () => choose(position, true) }),
  );
  return (shown, actual) =>
    buttons.forEach((button, position) => {
      button.ariaPressed = position === shown;
      button.classList.toggle("actual", position === actual);
      button.title = position === actual ? "The actual value" : "";
    });
}

function levelMenu(row, control, choose) {
  const menu = add(row, "select", { ariaLabel: control.name, onchange: () => choose(menu.selectedIndex, true) });
  const options = control.levels.map(() => add(menu, "option"));
  return (shown, actual) => {
    options.forEach((option, position) => {
      option.textContent = control.levels[position] + (position === actual ? " (actual)" : "");
    });
    menu.selectedIndex = shown ?? -1;
  };
}

class Panel {
  constructor(parent) {
    this.root = add(parent, "div", { className: "panel" });
  }

  receive({ controls, answered }, send) {
    this.send = send;
    this.controls = controls;
    const shape = JSON.stringify(controls.map((c) => [c.name, c.levels, c.low, c.high, c.step, c.bars, c.folded]));
    if (shape !== this.shape) this.build(shape);
    if (answered === this.awaited) this.awaited = null;
    // While moves are under way, the server's values are older than the thumb's.
    if (!this.awaited && !this.waiting && !this.dragging) {
      this.set = new Map(controls.filter((c) => c.value !== null).map((c) => [c.name, c.value]));
    }
    this.draw();
    this.flush();
  }

  build(shape) {
    this.shape = shape;
    this.set ??= new Map();
    this.root.replaceChildren();
    let folded;
    this.rows = this.controls.map((control) => {
      if (control.folded && !folded) {
        folded = add(this.root, "details");
        add(folded, "summary", { textContent: "Variables with no path to the outcome" });
      }
      return this.row(control.folded ? folded : this.root, control);
    });
  }

  row(parent, control) {
    const choose = (value, done) => this.choose(control.name, value, done);
    const element = add(parent, "div", { className: "control" });
    const head = add(element, "div", { className: "head" });
    add(head, "span", { className: "name", textContent: control.name });
    const note = add(head, "span", { className: "note" });
    const reset = { textContent: "↺", className: "reset", title: "Reset", ariaLabel: `Reset ${control.name}` };
    add(head, "button", { ...reset, onclick: () => choose(null, true) });
    const input = !control.levels ? rangeInput : control.levels.length <= MOST_BUTTONS ? levelButtons : levelMenu;
    return { element, note, show: input(add(element, "div", { className: "input" }), control, choose) };
  }

  draw() {
    this.controls.forEach((control, position) => {
      const { element, note, show } = this.rows[position];
      const isSet = this.set.has(control.name);
      element.classList.toggle("set", isSet);
      element.classList.toggle("follows", !isSet && control.follows !== null);
      note.textContent = control.note;
      show(this.set.get(control.name) ?? control.follows ?? control.actual, control.actual, isSet);
    });
  }

  choose(name, value, done) {
    if (value === null) this.set.delete(name);
    else this.set.set(name, value);
    this.dragging = !done;
    this.draw();
    this.queue(name, false);
    clearTimeout(this.settling);
    if (done) this.settling = setTimeout(() => this.queue(name, true), SETTLE_MS);
  }

  queue(name, settled) {
    this.waiting = { name, settled };
    this.flush();
  }

  flush() {
    if (!this.waiting || this.awaited) return;
    this.awaited = Math.random().toString(36);
    this.send("move", { ...this.waiting, id: this.awaited, set: Object.fromEntries(this.set) });
    this.waiting = null;
    clearTimeout(this.patience);
    this.patience = setTimeout(() => {
      this.awaited = null;
      this.flush();
    }, PATIENCE_MS);
  }
}

export default function ({ parentElement, data, setStateValue }) {
  if (!panels.has(parentElement)) panels.set(parentElement, new Panel(parentElement));
  panels.get(parentElement).receive(data, setStateValue);
}
