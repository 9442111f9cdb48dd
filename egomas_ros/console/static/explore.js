// The timeline with its controls, and the map. The event "selected" has the list follow them.

import { get, newest, restAfter } from "./api.js";
import { DAY, HOUR, MINUTE, date, local, midnight, ms, parse, span } from "./clock.js";
import { $, capital, count, fill, h, hideTip, renew } from "./dom.js";
import { gapSummary } from "./gaps.js";
import { steer } from "./gestures.js";
import { drawLanes, gutter } from "./lanes.js";
import { clearMap, followMap, loadMap } from "./map.js";
import { LAST_TIME, LONGEST, edge, firstRecord, follow, isFollowing, lastRecord } from "./selection.js";
import { length, place, query, readSelection, selection, selectionParameters } from "./selection.js";
import { news, robot, state } from "./state.js";
import { isOnShow, keepAddress, openView } from "./views.js";

const LENGTHS = { Week: 7 * DAY, Day: DAY, Hour: HOUR, "10 min": 10 * MINUTE, Minute: MINUTE };
const PAUSE = 120; // Milliseconds of rest before a moving view is loaded.
const MENUS = { agent: ["agents", "robot", robot], place: ["places", "place", String] };

let focus = null; // A time that was asked for, which a change of length keeps in view.
let data = null;
let revision; // Of the memory, when `data` was read.
let isMapDue = false; // The selection has moved since the map was read.
let timer;
let loaded = { news: "", restUntil: 0 };
const typed = new Set(); // The ends of the span that are being typed.

const isShown = () => isOnShow("ask") || isOnShow("timeline");
const isOneDay = () => selection.since === midnight(selection.since) && selection.until === midnight(selection.since, 1);

function clearLanes() {
  data = null;
  for (const id of ["timeline", "gaps"]) fill($(id));
}

function complain(message) {
  renew($("timeline-problem"), capital(message));
  if (!message) return;
  loaded = { news: "", restUntil: 0 };
  if (revision !== state.team?.revision) clearLanes();
}

function showControls() {
  const { since, until } = selection;
  const set = (id, value) => document.activeElement !== $(id) && ($(id).value = value);
  renew($("span"), span(since, until, true));
  set("day", date(since + length() / 2));
  if (!typed.size) for (const end of ["since", "until"]) set(end, local(selection[end]));
  for (const button of $("lengths").children) {
    const size = LENGTHS[button.textContent];
    button.setAttribute("aria-pressed", size === (isOneDay() ? DAY : length()));
  }
}

function draw() {
  const width = $("timeline").clientWidth;
  if (!width) return;
  showControls();
  if (!data) return;
  hideTip();
  fill($("timeline"), drawLanes(data, selection, width));
  renew($("gaps"), isOnShow("timeline") && gapSummary(data.gaps));
}

const loadLanes = newest(async (signal) => {
  const width = $("timeline").clientWidth;
  const bins = Math.min(Math.max(Math.round((width - gutter(width)) / 5), 10), 400);
  const [began, itsRevision] = [performance.now(), state.team.revision];
  loaded = { news: news(), restUntil: Infinity };
  data = await get("timeline", { ...query(), bins }, signal);
  revision = itsRevision;
  loaded.restUntil = restAfter(began);
  complain("");
  draw();
  const loadingMap = isMapDue ? loadMap() : followMap();
  isMapDue = false;
  await loadingMap;
  if (signal.aborted) return;
  draw(); // The map may have come or gone beside it.
  $("timeline").setAttribute("aria-busy", false);
}, complain);

/** `hasMoved` is false where only the memory has changed. */
function load(hasMoved = true) {
  clearTimeout(timer);
  timer = null;
  if (!isShown()) return;
  $("timeline").setAttribute("aria-busy", true);
  isMapDue ||= hasMoved;
  loadLanes();
  dispatchEvent(new CustomEvent("selected", { detail: { hasMoved } }));
}

function choose() {
  keepAddress();
  load();
}

function chooseSoon() {
  clearTimeout(timer);
  $("timeline").setAttribute("aria-busy", true);
  timer = setTimeout(choose, PAUSE);
}

function go(wanted, time, share, then = choose, mode = "chosen") {
  focus = null;
  typed.clear();
  fill($("span-problem"));
  place(mode, wanted, time, share);
  draw();
  then();
}

const showLatest = (size) => go(size, edge(), 0.97, choose, "latest");

/** A day has 23 or 25 hours when the clocks change. */
const showDay = (time) => go(midnight(time, 1) - midnight(time), midnight(time), 0);

function placeAround(mode, since, until, least) {
  const wanted = Math.max((until - since) * 1.3, least);
  if (wanted > LONGEST) place(mode, LONGEST, until, 0.95);
  else place(mode, wanted, (since + until) / 2, 0.5);
}

function placeEvidence() {
  const times = state.evidence.flatMap((seen) => [ms(seen.start), ms(seen.end)]);
  if (lastRecord() - firstRecord() > HOUR) placeAround("evidence", Math.min(...times), Math.max(...times), HOUR);
  else placeAround("evidence", firstRecord(), lastRecord(), MINUTE);
  focus = times[0];
}

function setLength(size) {
  if (isFollowing()) return showLatest(size);
  const kept = focus;
  if (size !== DAY || !isOneDay()) go(size, kept ?? selection.since + length() / 2, 0.5);
  focus = kept;
}

function showTyped(event) {
  event.preventDefault();
  // Of an hour that the clock repeats, the span takes in both.
  const read = (end) => (typed.has(end) ? parse($(end).value, { latest: end === "until" }) : selection[end]);
  const [since, until] = [read("since"), read("until")];
  const problem =
    (!(since >= 0 && until <= LAST_TIME) && "Give two times between 1970 and 2038.") ||
    (since >= until && "The span must end after it begins.") ||
    (until - since > LONGEST && `A view can span ${LONGEST / DAY} days at most.`);
  if (problem) fill($("span-problem"), problem);
  else go(until - since, since, 0);
}

function showMenu(filter, names) {
  const [id, noun, label] = MENUS[filter];
  const [summary, list] = $(id).children;
  const chosen = selection[filter];
  const option = (name) => {
    const onchange = ({ target }) => {
      selection[filter] = target.checked ? [...selection[filter], name] : selection[filter].filter((n) => n !== name);
      showMenus();
      choose();
    };
    return h("label", {}, h("input", { type: "checkbox", "data-key": name, onchange }), label(name));
  };
  $(id).hidden = names.length === 0 && chosen.length === 0;
  renew(list, [...new Set([...names, ...chosen])].map(option));
  for (const box of list.querySelectorAll("input")) box.checked = chosen.includes(box.dataset.key);
  const isBrief = chosen.length === 1 || chosen.join().length < 24;
  renew(summary, isBrief ? chosen.join(", ") || `All ${noun}s` : count(chosen.length, noun));
}

function showMenus() {
  showMenu("agent", state.team.robots.map(({ name }) => name));
  showMenu("place", state.team.places);
}

export function showExplorer(parameters) {
  readSelection(parameters);
  if (isOnShow("ask") && selection.mode === "all" && state.evidence.length) placeEvidence();
  $("words").value = selection.words;
  typed.clear();
  follow();
  showMenus();
  draw();
  load();
}

/** Pin an answer's evidence. Unless `isNew`, a span that the operator chose stays. */
export function showEvidence(evidence, { isNew = false } = {}) {
  state.evidence = evidence;
  $("to-evidence").hidden = evidence.length === 0;
  const isFree = isOnShow("ask") && (isNew || ["all", "evidence"].includes(selection.mode));
  if (evidence.length && isFree) placeEvidence();
  draw();
  load();
}

export function reviseExplorer() {
  follow();
  showMenus();
  load(false);
}

/** Follow the memory as it grows. */
export function keepUp() {
  if (!timer && loaded.news !== news() && performance.now() >= loaded.restUntil) reviseExplorer();
}

export function clearExplorer() {
  if (isShown()) return;
  loadLanes.stop();
  clearLanes();
  clearMap();
  for (const [id] of Object.values(MENUS)) fill($(id).lastElementChild);
}

const move = (share, then) => go(length(), selection.since + share * length(), 0, then);
const step = (days) => (isOneDay() ? showDay(midnight(selection.since, days)) : move(0.8 * days));
const plotWidth = () => $("timeline").clientWidth - gutter($("timeline").clientWidth);

steer($("timeline"), {
  click: 1 / 6,
  move: (across) => across && move(across / plotWidth(), chooseSoon),
  zoom(factor, x) {
    const share = 1 - ($("timeline").clientWidth - x) / plotWidth();
    if (share >= 0) go(length() * factor, selection.since + share * length(), share, chooseSoon);
  },
  middle: () => [$("timeline").clientWidth - plotWidth() / 2, 0],
});
fill(
  $("lengths"),
  Object.entries(LENGTHS).map(([name, size]) =>
    h("button", { type: "button", onclick: () => setLength(size) }, name),
  ),
);
$("earlier").onclick = () => step(-1);
$("later").onclick = () => step(1);
$("latest").onclick = () => showLatest(length());
$("to-evidence").onclick = () => {
  placeEvidence();
  draw();
  choose();
};
$("words").oninput = ({ target }) => {
  selection.words = target.value;
  chooseSoon();
};
$("day").onchange = ({ target }) => target.value && target.validity.valid && showDay(parse(`${target.value}T12:00`));
$("typed-span").oninput = ({ target }) => typed.add(target.id);
$("typed-span").onsubmit = showTyped;
addEventListener("locate", ({ detail: [since, until] }) => {
  placeAround("chosen", since, until, 10 * MINUTE);
  focus = null;
  if (!isShown()) openView("timeline", selectionParameters());
  draw();
  choose();
  $("timeline").scrollIntoView({ block: "center" });
});
addEventListener("click", ({ target }) => {
  for (const menu of [$("agents"), $("places")]) if (!menu.contains(target)) menu.open = false;
});
let pageWidth = innerWidth;
addEventListener("resize", () => {
  if (pageWidth === innerWidth || !isShown()) return; // A phone's address bar came or went.
  pageWidth = innerWidth;
  draw();
  load(false);
});
