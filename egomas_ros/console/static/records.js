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
const EMPTY = { observations: [], pictured: [], total: 0, next: "", shown: 0 }; // More may be read than is shown.

let newestFirst = true;
let list = EMPTY;
let revision; // Of the memory, when the list was last read from its top.
let extra = 0; // Rows that were asked for, and have not come yet.

function show() {
  renew($("total"), list.total ? count(list.total, "record") : "No records match in this span");
  renew($("order"), newestFirst ? "Newest first" : "Oldest first");
  renew($("records"), rows({ ...list, observations: list.observations.slice(0, list.shown) }));
  $("more").hidden = !list.next && list.observations.length <= list.shown;
}

async function extended(before, limit, signal) {
  const page = await get("observations", { ...query(), limit, after: before.next, newest_first: newestFirst }, signal);
  const known = new Set(before.observations.map(({ id }) => id));
  const observations = [...before.observations, ...page.observations.filter(({ id }) => !known.has(id))];
  return { ...page, observations, pictured: [...before.pictured, ...page.pictured] };
}

/** Read it from the top. Someone who has paged down or is on a row keeps the rows that they had. */
async function reread(signal) {
  const last = list.observations[list.shown - 1];
  const isReading = last && (list.shown > PAGE || extra > 0 || $("records").contains(document.activeElement));
  let found = await extended(EMPTY, isReading ? LARGEST_PAGE : PAGE, signal);
  if (!isReading) return { ...found, shown: PAGE };
  const isPast = ({ id, start }) => id === last.id || (ms(last.start) - ms(start)) * (newestFirst ? 1 : -1) > 0;
  const most = Math.max(list.shown, MOST_UNASKED);
  while (found.next && found.observations.length < most && !found.observations.some(isPast)) {
    found = await extended(found, LARGEST_PAGE, signal);
  }
  const reached = found.observations.findIndex(isPast) + 1 || found.observations.length;
  return { ...found, shown: Math.min(Math.max(reached, PAGE), most) };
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
    const [firstNew, shown] = [found.shown, found.shown + extra];
    if (found.next && found.observations.length < shown) found = await extended(found, PAGE, signal);
    const wasOnMore = document.activeElement === $("more");
    [list, extra, revision] = [{ ...found, shown: Math.min(shown, found.observations.length) }, 0, itsRevision];
    show();
    if (wasOnMore && $("more").hidden) $("records").children[firstNew]?.focus({ preventScroll: true });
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
