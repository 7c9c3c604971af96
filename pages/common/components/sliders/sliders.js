// Beside `controls`, a page with previews sends its `confirmed` answer and the variable that its `curve` runs along.
// A control is {name, actual, value, follows, note, folded, low, high, step, preview} with `levels` or {bars, origin}.
// `actual` is the unit's own value, `value` what the user set, and `follows` where other changes take it.
// Each is a number, the position of a level, or null. With an `origin`, numbers are days from that date.

// A move that the server never answers must not block the next.
const PATIENCE_MS = 10_000;
const REDRAW_MS = 50;
const MOST_BUTTONS = 5;
const DAY_MS = 86_400_000;
const panels = new WeakMap();

function written(control, value, isSet) {
  if (typeof value === "string") return value;
  if (control.origin) {
    const days = isSet || control.step < 1 ? value : Math.round(value);
    const moment = new Date(Date.parse(`${control.origin}Z`) + 1000 * Math.round((days * DAY_MS) / 1000));
    return moment.toISOString().slice(0, 19).replace("T00:00:00", "").replace("T", " ");
  }
  const decimals = Math.min(100, Math.max(0, 1 - Math.floor(Math.log10(control.step))));
  return String(isSet ? value : Number(value.toFixed(decimals)));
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
  // Text, which the server reads: a number box would turn −1 into 1.
  const box = add(row, "input", { type: "text", role: "spinbutton", ariaLabel: `Exact value of ${control.name}` });
  box.classList.toggle("date", Boolean(control.origin));
  let held = false;
  let typing = false;
  // A thumb that ends where it began gives no change event, so the release itself is watched.
  const release = () => {
    if (held === "moved") choose(slider.valueAsNumber, true);
    held = false;
  };
  slider.onpointerdown = slider.onkeydown = () => (held ||= true);
  slider.onpointerup = slider.onpointercancel = slider.ontouchend = slider.onkeyup = slider.onblur = release;
  slider.oninput = () => {
    held &&= "moved";
    choose(slider.valueAsNumber, !held);
  };
  box.oninput = () => (typing = true);
  box.onblur = () => (typing = false);
  box.onchange = () => {
    typing = false;
    choose(box.value.trim() || null, true);
  };
  box.onkeydown = (event) => {
    if (event.key !== "ArrowUp" && event.key !== "ArrowDown") return;
    event.preventDefault();
    slider.stepUp(event.key === "ArrowUp" ? 1 : -1);
    typing = false;
    choose(slider.valueAsNumber, true);
  };
  return (shown, actual, isSet) => {
    const text = written(control, shown, isSet);
    if (!typing && box.value !== text) box.value = text;
    if (typeof shown === "string") return;
    slider.value = box.ariaValueNow = shown;
    slider.ariaValueText = box.ariaValueText = text;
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
    this.stage = new Stage(parent);
  }

  receive({ controls, confirmed, curve, answered }, send) {
    Object.assign(this, { controls, confirmed, curve, send });
    const shape = JSON.stringify(controls.map((c) => [c.name, c.levels, c.low, c.high, c.step, c.bars, c.folded]));
    if (shape !== this.shape) this.build(shape);
    if (answered === this.awaited) this.awaited = null;
    this.flush();
    // While moves are under way, the server's values are older than the thumb's.
    if (!this.awaited && !this.dragging) {
      this.set = new Map(controls.filter((c) => c.value !== null).map((c) => [c.name, c.value]));
    }
    this.draw();
    if (!this.awaited && !this.dragging) this.touched = null;
  }

  build(shape) {
    this.shape = shape;
    this.set ??= new Map();
    this.dragging = false;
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

  differs(control) {
    return (this.set.get(control.name) ?? null) !== control.value;
  }

  // The frame for where the touched control is. It holds only if all the others are as the server last saw them.
  frame() {
    const control = this.controls.find((c) => c.name === this.touched);
    const preview = shelf.get(this.touched);
    if (!control || !this.confirmed || preview?.label !== control.preview) return null;
    if (this.controls.some((other) => other !== control && this.differs(other))) return null;
    const value = this.set.get(control.name);
    const place = (value - control.low) / control.step;
    const isStop = typeof value === "number" && Math.abs(place - Math.round(place)) < 1e-6;
    return (isStop && preview.frames[Math.round(place)]) || null;
  }

  draw() {
    const behind = this.controls.some((control) => this.differs(control));
    const frame = behind || this.dragging ? this.frame() : null;
    const touched = this.rows[this.controls.findIndex((c) => c.name === this.touched)]?.element;
    if (frame) this.stage.show(frame, this.curve === this.touched ? this.set.get(this.touched) : null, touched);
    else this.stage.rest(this.confirmed, behind, touched);
    this.root.classList.toggle("behind", behind && !frame);
    this.controls.forEach((control, position) => {
      const { element, note, show } = this.rows[position];
      const state = frame && Object.hasOwn(frame.controls, control.name) ? frame.controls[control.name] : control;
      const isSet = this.set.has(control.name);
      element.classList.toggle("set", isSet);
      element.classList.toggle("follows", !isSet && state.follows !== null);
      write(note, state.note);
      show(this.set.get(control.name) ?? state.follows ?? control.actual, control.actual, isSet);
    });
    this.keepUp(frame);
  }

  // The server may redraw its part of the page at any time during a drag.
  keepUp(frame) {
    clearTimeout(this.redrawing);
    if (frame || this.dragging) this.redrawing = setTimeout(() => this.root.isConnected && this.draw(), REDRAW_MS);
  }

  choose(name, value, done) {
    if (value === null) this.set.delete(name);
    else this.set.set(name, value);
    Object.assign(this, { touched: name, dragging: !done });
    this.draw();
    // With a preview, the server hears of a drag only to turn the curve to this slider.
    const needed = done || !this.frame() || (this.curve !== name && !this.awaited);
    this.waiting = needed ? { name, settled: done } : null;
    this.flush();
  }

  // A release goes at once, so that it stays ahead of whatever is clicked next.
  flush() {
    if (!this.waiting || (this.awaited && !this.waiting.settled)) return;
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
