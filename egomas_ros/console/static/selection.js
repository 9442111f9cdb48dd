// The span and filters on show, as the timeline, the map, the list and the address share them.

import { DAY, MINUTE, SECOND, iso, ms, parse } from "./clock.js";
import { state } from "./state.js";

export const SHORTEST = MINUTE;
export const LONGEST = 32 * DAY;
export const LAST_TIME = (2 ** 31 - 2) * SECOND; // The last that ROS can stamp.

export const selection = {
  since: 0,
  until: DAY,
  // "all" and "latest" follow the memory. "evidence" is set by an answer, "chosen" by the operator.
  mode: "all",
  agent: [],
  place: [],
  words: "",
};

export const length = () => selection.until - selection.since;
export const lastRecord = () => ms(state.team.last ?? state.team.now);
export const firstRecord = () => ms(state.team.first ?? state.team.now);
export const isFollowing = () => ["all", "latest"].includes(selection.mode);

/** Give the time to follow. A live team's silence should show, unless it has lasted for days. */
export function edge() {
  const now = ms(state.team.now);
  return now - lastRecord() < DAY ? Math.max(now, lastRecord()) : lastRecord();
}

/** Set the length, within its limits, so that a time lies at some share of the width. */
export function place(mode, wanted, time, share) {
  const size = Math.round(Math.min(Math.max(wanted, SHORTEST), LONGEST));
  const since = Math.round(Math.min(Math.max(time - size * share, 0), LAST_TIME - size));
  Object.assign(selection, { mode, since, until: since + size });
}

export function follow() {
  const all = Math.min((edge() - firstRecord()) * 1.06, 7 * DAY);
  if (isFollowing()) place(selection.mode, selection.mode === "all" ? all : length(), edge(), 0.97);
}

/** Give it as the JSON API takes it. */
export function query() {
  const { since, until, agent, place, words } = selection;
  return { since: iso(since), until: iso(until), agent, place, words };
}

/** Give it for an address. Beside an answer, the span of its evidence goes without saying. */
export function selectionParameters({ withAnswer = false } = {}) {
  const { since, until, ...filters } = query();
  if (selection.mode === "latest") return { last: length() / SECOND, ...filters };
  const isImplied = selection.mode === "all" || (selection.mode === "evidence" && withAnswer);
  return isImplied ? filters : { since, until, ...filters };
}

export function readSelection(parameters) {
  const [since, until] = ["since", "until"].map((name) => parse(parameters.get(name) ?? ""));
  const last = parameters.get("last") * SECOND;
  selection.agent = parameters.getAll("agent");
  selection.place = parameters.getAll("place");
  selection.words = parameters.get("words") ?? "";
  if (last > 0) place("latest", last, edge(), 0.97);
  else if (!(since < until)) selection.mode = "all";
  else if (isFollowing() || since !== selection.since || until !== selection.until) {
    place("chosen", until - since, since, 0);
  }
}
