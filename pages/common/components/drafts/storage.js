// Drafts in the browser's IndexedDB, with a database for each owner. The server makes their content, and reads it.
// A draft is {id, revision, saved, work, name, about, link, analysis, table}. `table` is the key of its rows, which
// are stored once for all the drafts that share them.

const TAB = "elsewise.draft";
const DAYS_KEPT = 30;
const MS_A_DAY = 86_400_000;

// What this tab last worked on. Session storage outlives a reload, and no other tab can write to it.
function tabDraft(owner) {
  return JSON.parse(sessionStorage.getItem(`${TAB} ${owner}`));
}

function setTabDraft(owner, draft) {
  if (draft) sessionStorage.setItem(`${TAB} ${owner}`, JSON.stringify(draft));
  else sessionStorage.removeItem(`${TAB} ${owner}`);
}

function channel(owner) {
  return new BroadcastChannel(`elsewise ${owner}`);
}

function announce(owner, news) {
  const others = channel(owner);
  others.postMessage(news);
  others.close();
}

function result(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

// Runs `work(drafts, tables)` as one transaction, so that no other tab writes in between.
async function transact(owner, work) {
  const opening = indexedDB.open(`elsewise ${owner}`, 1);
  opening.onupgradeneeded = () => {
    opening.result.createObjectStore("drafts", { keyPath: "id" });
    opening.result.createObjectStore("tables");
  };
  const database = await result(opening);
  try {
    const transaction = database.transaction(["drafts", "tables"], "readwrite");
    const committed = new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
    });
    const working = work(transaction.objectStore("drafts"), transaction.objectStore("tables"));
    return (await Promise.all([working, committed]))[0];
  } finally {
    database.close();
  }
}

function sameWork(one, other) {
  return one?.table === other.table && one.analysis === other.analysis;
}

// Deletes the unwanted and the old drafts, and the rows that only they used. Returns the rest, newest first.
function sweep(owner, unwanted = () => false) {
  const oldest = Date.now() - DAYS_KEPT * MS_A_DAY;
  return transact(owner, async (drafts, tables) => {
    const kept = [];
    for (const draft of await result(drafts.getAll())) {
      if (unwanted(draft) || draft.saved < oldest) drafts.delete(draft.id);
      else kept.push(draft);
    }
    for (const table of await result(tables.getAllKeys())) {
      if (!kept.some((draft) => draft.table === table)) tables.delete(table);
    }
    return kept.sort((one, other) => other.saved - one.saved);
  });
}

// What the server needs to open a draft. Without `analysis`, it was forgotten or was never stored.
function handOver(owner, { id, work, name, link, analysis, table }) {
  return transact(owner, async (drafts, tables) => {
    const rows = table ? await result(tables.get(table)) : "";
    const whole = rows !== undefined && (await result(drafts.count(id)));
    return whole ? { work, name, link, analysis, rows } : { name };
  });
}
