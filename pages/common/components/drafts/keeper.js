// Stores the tab's work as the server sends it, and hands it back to a server that has lost it.

const MS_BETWEEN_LOOKS = 25;
const MOST_MS_TO_CLEAR = 3000;
// Long enough for the run that an input asks for to have begun.
const MS_AFTER_INPUT = 500;
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function until(condition) {
  while (!condition()) await pause(MS_BETWEEN_LOOKS);
}

// A report carries every widget's value, and those are out of date until the page is drawn.
function pageDrawn() {
  const state = document.querySelector("[data-test-script-state]")?.dataset.testScriptState;
  return !["running", "rerunRequested"].includes(state);
}

function addressLink(parameters) {
  const query = new URLSearchParams(location.search);
  const name = parameters.find((parameter) => query.has(parameter));
  return name ? `${name}=${query.get(name)}` : "";
}

// Streamlit drops the query on a change of page. Putting it back from Python would add a step to Back each time.
function showInAddress(link, parameters) {
  if (addressLink(parameters) === link) return;
  const address = new URL(location);
  for (const name of parameters) address.searchParams.delete(name);
  for (const [name, value] of new URLSearchParams(link)) address.searchParams.set(name, value);
  history.replaceState(history.state, "", address);
}

// As opposed to a reload, Back, or the return from signing in.
function cameFromOutside() {
  const arrival = performance.getEntriesByType("navigation")[0];
  return arrival?.type === "navigate" && !document.referrer.startsWith(`${location.origin}/`);
}

class Keeper {
  constructor(owner) {
    this.owner = owner;
    this.queue = Promise.resolve();
    this.reported = {};
    // Writes and reports that are under way.
    this.tasks = 0;
    this.lastInput = -Infinity;
    this.news = channel(owner);
    this.news.onmessage = ({ data }) => {
      if (data === "signed out") this.close();
      if (data === "forgotten" && this.failed) {
        this.failed = null;
        this.receive(this.data);
      }
    };
    addEventListener("beforeunload", (event) => this.unsaved && event.preventDefault());
    for (const type of ["pointerdown", "pointerup", "keydown", "click"]) {
      addEventListener(type, (event) => this.noteInput(event), { capture: true });
    }
  }

  // Streamlit would send a click in one message with a report that has not left yet, and run only the report's fragment.
  noteInput(event) {
    this.lastInput = performance.now();
    if (event.type !== "click" || !this.reportLeaving) return;
    const [target] = event.composedPath();
    event.preventDefault();
    event.stopImmediatePropagation();
    this.reportLeaving.then(() => target.dispatchEvent(new PointerEvent("click", event)));
  }

  track(task) {
    this.tasks += 1;
    return task.catch(console.error).finally(() => (this.tasks -= 1));
  }

  receive(data) {
    // The work comes from several places on a page, which mount in any order and may mount again.
    if (data.visit === this.data?.visit && data.sent < this.data.sent) return;
    this.data = data;
    if (data.draft) showInAddress(data.draft.link, data.parameters);
    this.queue = this.track(this.queue.then(() => this.act(data)));
  }

  async act(data) {
    if (data.leaving) return this.signOut();
    if (this.closed) return;
    const fresh = data.visit !== this.visit;
    if (fresh || (data.awaited && data.awaited !== this.answered)) await this.resume(data);
    this.answered = data.awaited;
    if (fresh) Object.assign(this, { visit: data.visit, reported: {}, failed: null });
    if (data.draft && data.draft.work !== this.failed) await this.keep(data.draft, data.rows);
  }

  async resume({ awaited, parameters, room }) {
    let draft = {};
    try {
      const last = tabDraft(this.owner);
      const link = addressLink(parameters);
      const linkWins = link && (link !== last?.link || (!this.visit && cameFromOutside()));
      if (last && !linkWins) draft = await handOver(this.owner, last);
      // It was stored when the server took larger messages.
      if (draft.rows?.length > room) draft = { name: draft.name };
      if (!draft.analysis) setTabDraft(this.owner, null);
      // With no draft, a link opens as it was shared, and there is nothing to explain.
      if (!draft.analysis && link) draft = {};
    } catch (error) {
      console.error(error);
    }
    if (!awaited && !draft.analysis) return;
    await until(() => this.send && pageDrawn());
    this.send.setTriggerValue("resumed", draft);
  }

  async keep(draft, rows) {
    let missing = null;
    try {
      this.unsaved = !(await this.write(draft, rows));
      this.failed = null;
      if (this.unsaved) missing = draft.table;
    } catch (error) {
      console.error(error);
      Object.assign(this, { unsaved: true, failed: draft.work });
    }
    this.track(this.report({ missing, failed: this.failed }));
  }

  async report(status) {
    if (Object.keys(status).every((name) => status[name] === (this.reported[name] ?? null))) return;
    this.reported = status;
    await until(() => this.send && pageDrawn() && performance.now() - this.lastInput > MS_AFTER_INPUT);
    this.send.setStateValue("status", this.reported);
    this.reportLeaving = pause(0).then(() => (this.reportLeaving = null));
  }

  // Whether the draft is stored. It is not until its rows are.
  async write(sent, rows) {
    const last = tabDraft(this.owner);
    const continued = last?.work === sent.work;
    // Work that is in use must not expire, though it does not change.
    if (continued && sameWork(last, sent) && !this.unsaved && Date.now() - last.saved < MS_A_DAY) return true;
    // Work that was opened from a stored draft is named after that draft's id and revision.
    const [id, revision] = continued ? [last.id, last.revision] : sent.work.split(" ");
    const draft = { ...sent, id, revision, saved: Date.now() };
    setTabDraft(this.owner, draft);
    // It tells a new session to wait for this script, rather than draw an empty page first.
    document.cookie = `${this.data.cookie}=1; path=/; max-age=${DAYS_KEPT * 86_400}; samesite=lax`;
    const stored = await transact(this.owner, async (drafts, tables) => {
      if (this.closed) return true;
      if (draft.table && !(await result(tables.count(draft.table)))) {
        if (!rows) return false;
        tables.put(rows, draft.table);
      }
      const earlier = await result(drafts.get(id));
      if (sameWork(earlier, draft)) draft.revision = earlier.revision;
      else {
        const unique = crypto.getRandomValues(new Uint32Array(2)).join("-");
        // Another tab has written to it since, so this tab goes on in a draft of its own.
        if (earlier && earlier.revision !== revision) draft.id = unique;
        draft.revision = unique;
      }
      drafts.put(draft);
      return true;
    });
    if (!this.closed) setTabDraft(this.owner, draft);
    announce(this.owner, "written");
    return stored;
  }

  close() {
    Object.assign(this, { closed: true, unsaved: false });
    setTabDraft(this.owner, null);
  }

  async signOut() {
    try {
      announce(this.owner, "signed out");
      this.close();
      await Promise.race([sweep(this.owner, () => true), pause(MOST_MS_TO_CLEAR)]);
    } finally {
      this.send.setTriggerValue("cleared", true);
    }
  }
}

export default function ({ data, setStateValue, setTriggerValue }) {
  // On the window, since the component is mounted anew whenever the frame is.
  if (window.elsewiseKeeper?.owner !== data.owner) window.elsewiseKeeper = new Keeper(data.owner);
  if (data.answers) window.elsewiseKeeper.send = { setStateValue, setTriggerValue };
  window.elsewiseKeeper.receive(data);
}
