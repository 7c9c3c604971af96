// Shows a preview's frame on the answer that the server drew beside the sliders. Python words and computes every frame:
// {sentence, uncertainty, cautions, outcome, shares, controls}. The page's style.css has the other half of this.

const SUPPOSED = "What if";
const ECHO_MS = 3000;
const TOP_BAR = 64;

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function write(element, text) {
  if (element && element.textContent !== text) element.textContent = text;
}

// A chart's plot area on the screen, with the shares of it at which values lie.
function plotArea(chart) {
  const plot = chart?.querySelector(".js-plotly-plot");
  const box = plot?.querySelector(".nsewdrag")?.getBoundingClientRect();
  if (!box) return null;
  const share = (value, [low, high]) => (value - low) / (high - low);
  const { xaxis, yaxis } = plot.layout;
  return { plot, box, x: (value) => share(value, xaxis.range), y: (value) => share(value, yaxis.range) };
}

function replaceMarkers(chart, replaced) {
  chart.toggleAttribute("data-marked", replaced);
  const traces = chart.querySelector(".js-plotly-plot")?.data ?? [];
  chart.querySelectorAll(".cartesianlayer .trace").forEach((trace, place) => {
    trace.style.visibility = replaced && traces[place]?.name === SUPPOSED ? "hidden" : "";
  });
}

class Stage {
  constructor(host) {
    this.echo = add(host, "div", { className: "echo", ariaHidden: true });
    this.echoed = ["span", "small"].map((tag) => add(this.echo, tag));
    this.marks = add(host, "div", { className: "marks", ariaHidden: true });
  }

  find(key) {
    return document.querySelector(`.st-key-${key}`);
  }

  // `at` is where the slider is, if the curve on the page runs along it.
  show(frame, at, input) {
    const [outcome, curve] = ["outcome", "curve"].map((name) => this.find(`what-if-${name}`));
    const marks = [this.outcomeMarks(plotArea(outcome), frame), this.curveMarks(plotArea(curve), frame, at)];
    this.repeat(frame, input);
    this.say(frame.sentence, [...frame.cautions, frame.uncertainty].join(" "));
    this.place(marks.flat());
    [outcome, curve].forEach((chart, place) => chart && replaceMarkers(chart, marks[place].length > 0));
    this.mode(frame.cautions.length ? "cautioned" : "previewed");
  }

  // Without a frame: the server's last answer, faded while it is `behind` the sliders.
  rest(confirmed, behind, input) {
    if (input && confirmed) this.repeat(confirmed, input);
    else if (input) this.echo.classList.remove("shown");
    if (this.altered && confirmed) this.say(confirmed.sentence, confirmed.uncertainty);
    this.altered = false;
    this.place([]);
    for (const chart of document.querySelectorAll("[data-marked]")) replaceMarkers(chart, false);
    this.mode(behind ? "behind" : "");
  }

  mode(name) {
    const live = this.find("live");
    if (live && live.dataset.sliders !== name) live.dataset.sliders = name;
  }

  say(sentence, note) {
    this.altered = true;
    write(this.find("what-if-answer")?.querySelector(".ew-sentence"), sentence);
    write(this.find("what-if-answer")?.querySelector(".ew-note"), note);
  }

  // Where the headline is off the screen, as on a phone, it is repeated on the side away from the finger.
  repeat({ sentence, cautions }, input) {
    const box = this.find("what-if-answer")?.querySelector(".ew-sentence")?.getBoundingClientRect();
    const inView = box && box.top >= TOP_BAR && box.bottom <= innerHeight;
    this.echo.classList.toggle("low", input.getBoundingClientRect().top < innerHeight / 2);
    this.echo.classList.toggle("shown", !inView);
    write(this.echoed[0], sentence);
    write(this.echoed[1], cautions[0] ?? "");
    clearTimeout(this.fading);
    this.fading = setTimeout(() => this.echo.classList.remove("shown"), ECHO_MS);
  }

  // Elements are kept and only shifted, so that a frame costs little to draw.
  place(marks) {
    while (this.marks.children.length > marks.length) this.marks.lastChild.remove();
    marks.forEach(({ kind, style }, place) => {
      const element = this.marks.children[place] ?? add(this.marks, "div");
      if (element.className !== kind) element.className = kind;
      Object.assign(element.style, style);
    });
  }

  mark(kind, { box }, x, y, width) {
    const translate = `${box.left + x * box.width}px ${box.bottom - y * box.height}px`;
    const height = kind === "dot" ? "" : `${y * box.height}px`;
    return { kind, style: { translate, height, width: width ? `${width * box.width}px` : "" } };
  }

  outcomeMarks(area, { outcome, shares }) {
    if (!area || (area.plot.data[0].type === "bar") !== Boolean(shares)) return [];
    if (!shares) {
      const x = area.x(outcome);
      return x >= 0 && x <= 1 ? ["stem", "dot"].map((kind) => this.mark(kind, area, x, area.y(1))) : [];
    }
    // Of a level's two bars, the supposed one is on the right.
    return shares.map((share, level) => this.mark("bar", area, area.x(level), area.y(share), area.x(0.4) - area.x(0)));
  }

  curveMarks(area, { outcome }, at) {
    return area && at !== null ? [this.mark("dot", area, area.x(at), area.y(outcome))] : [];
  }
}
