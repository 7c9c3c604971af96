// The list of drafts. The server learns nothing of one until it is opened.

const IN_VIEW = 4;

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function addRow(parent, draft, owner, open) {
  const row = add(parent, "div", { className: "draft", role: "listitem" });
  const reopened = { ...draft, work: `${draft.id} ${draft.revision}` };
  const onclick = async () => open(await handOver(owner, reopened));
  add(row, "button", { className: "open", textContent: draft.name, ariaLabel: `Open ${draft.name}`, onclick });
  const when = new Date(draft.saved).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  add(row, "span", { className: "about", textContent: `${draft.about} · ${when}` });
  add(row, "button", { textContent: "Forget", ariaLabel: `Forget ${draft.name}` }).onclick = async () => {
    await sweep(owner, (other) => sameWork(other, draft));
    announce(owner, "forgotten");
  };
}

async function draw(root, { owner, working }, open) {
  const stored = await sweep(owner);
  const current = working ? tabDraft(owner) : null;
  const drafts = stored
    .filter((draft) => draft.id !== current?.id && !sameWork(current, draft))
    .filter((draft, place, all) => all.findIndex((other) => sameWork(other, draft)) === place);
  // Drawing it again would take the button from under a click.
  const listed = drafts.map((draft) => draft.revision).join();
  if (listed === root.dataset.listed) return;
  root.dataset.listed = listed;
  const unfolded = Boolean(root.querySelector("details[open]"));
  root.replaceChildren();
  root.getRootNode().host.toggleAttribute("data-has-drafts", drafts.length > 0);
  if (!drafts.length) return;
  add(root, "p", { className: "heading", textContent: "Recent work" });
  add(root, "p", { className: "about", textContent: `Kept in this browser, for ${DAYS_KEPT} days after its last use.` });
  let list = add(root, "div", { role: "list" });
  drafts.forEach((draft, place) => {
    if (place === IN_VIEW) {
      const older = add(root, "details", { open: unfolded });
      add(older, "summary", { textContent: `${drafts.length - IN_VIEW} more` });
      list = add(older, "div", { role: "list" });
    }
    addRow(list, draft, owner, open);
  });
}

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".recent") ?? add(parentElement, "div", { className: "recent" });
  const redraw = () => draw(root, data, (draft) => setTriggerValue("opened", draft)).catch(console.error);
  root.news ??= channel(data.owner);
  root.news.onmessage = redraw;
  redraw();
  return () => {
    root.news?.close();
    root.news = null;
  };
}
