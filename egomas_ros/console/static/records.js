// The Timeline view, and its list of records.

import { get, newest } from "./api.js";
import { rows } from "./cards.js";
import { ms } from "./clock.js";
import { $, capital, count, fill, renew } from "./dom.js";
import { clearExplorer, keepUp, reviseExplorer, showExplorer } from "./explore.js";
import { query, selectionParameters } from "./selection.js";
import { state } from "./state.js";
import { addView, isOnShow, keepAddress } from "./views.js";

const PAGE = 30;
const LARGEST_PAGE = 200;
const MOST_UNASKED = 1000; // New records lengthen the list to no more than this.
const EMPTY = { observations: [], pictured: [], total: 0, next: "" };

let newestFirst = true;
let list = EMPTY;
let revision; // Of the memory, when the list was last read from its top.
let extra = 0; // Rows that were asked for, and have not come yet.

function show() {
  renew($("total"), list.total ? count(list.total, "record") : "No records match in this span");
  renew($("order"), newestFirst ? "Newest first" : "Oldest first");
  renew($("records"), rows(list));
  $("more").hidden = !list.next;
}

async function extended(before, limit, signal) {
  const page = await get("observations", { ...query(), limit, after: before.next, newest_first: newestFirst }, signal);
  const known = new Set(before.observations.map(({ id }) => id));
  const observations = [...before.observations, ...page.observations.filter(({ id }) => !known.has(id))];
  return { ...page, observations, pictured: [...before.pictured, ...page.pictured] };
}

/** Read it from the top. Someone who has paged down or is on a row keeps the rows that they had. */
async function reread(signal) {
  const had = list.observations;
  const fresh = await extended(EMPTY, Math.min(Math.max(had.length, PAGE), LARGEST_PAGE), signal);
  if (had.length <= PAGE && !$("records").contains(document.activeElement) && !extra) return fresh;
  const last = had.at(-1);
  const isPast = ({ id, start }) => id === last.id || (ms(last.start) - ms(start)) * (newestFirst ? 1 : -1) > 0;
  let found = fresh;
  while (last && found.next && !found.observations.some(isPast)) {
    const [now, most] = [found.observations.length, Math.max(had.length, MOST_UNASKED)];
    if (now >= most) break;
    const lacking = Math.max(had.length - now, 0) + Math.max(found.total - list.total, 1);
    found = await extended(found, Math.min(lacking, LARGEST_PAGE), signal);
  }
  return found;
}

function clear() {
  load.stop();
  [list, extra] = [EMPTY, 0];
  for (const id of ["records", "total"]) fill($(id));
  $("more").hidden = true;
}

const load = newest(
  async (signal, fromTheTop) => {
    const itsRevision = state.team.revision;
    let found = fromTheTop || revision !== itsRevision ? await reread(signal) : list;
    const firstNew = found.observations.length;
    if (extra && found.next) found = await extended(found, extra, signal);
    const wasOnMore = document.activeElement === $("more");
    [list, extra, revision] = [found, 0, itsRevision];
    show();
    if (wasOnMore && !list.next) $("records").children[firstNew]?.focus({ preventScroll: true });
    fill($("records-problem"));
  },
  (message) => {
    if (revision !== state.team?.revision) clear();
    fill($("records-problem"), capital(message));
  },
);

function start() {
  [list, extra] = [EMPTY, 0];
  load(true);
}

$("more").onclick = () => {
  extra = PAGE;
  load(list === EMPTY);
};
$("order").onclick = () => {
  newestFirst = !newestFirst;
  keepAddress();
  start();
};
addEventListener("selected", ({ detail }) => isOnShow("timeline") && (detail.hasMoved ? start() : load(true)));

addView("timeline", "Timeline", {
  show(parameters) {
    newestFirst = parameters.get("order") !== "oldest";
    showExplorer(parameters);
  },
  parameters: () => ({ ...selectionParameters(), order: newestFirst ? "" : "oldest" }),
  follow: keepUp,
  revise: reviseExplorer,
  clear() {
    clear();
    clearExplorer();
  },
});
