// The team's health.

import { SECOND, duration, moment, span } from "./clock.js";
import { $, capital, fill, h, renew, table } from "./dom.js";
import { robot, state } from "./state.js";
import { addView } from "./views.js";

const LOW_DISK = 1e9;
const LONG_BACKLOG = 20;
// Each state's name, its tone, and what it means.
const STATES = {
  recording: ["Recording", "good"],
  starting: ["Starting", "plain", "Its model is loading."],
  paused: ["Paused", "plain"],
  ended: ["Stopped", "warning"],
  recorded: ["From a recording", "plain"],
  silent: ["No frames", "warning", "Its camera sends nothing."],
  expected: ["Never heard", "warning", "It is in the team file."],
  failing: ["Failing", "bad"],
  away: ["Out of reach", "bad"],
};

/** Say why nothing can be known of the robots now, if that is so. */
export function outage() {
  if (state.problem) return "The base cannot be reached";
  return state.team.live && !state.team.storing ? "The memory node is not running" : "";
}

function describe(one) {
  if (outage() && one.heard && one.state !== "ended") return ["Unknown", "plain"];
  if (one.state === "ended" && !state.team.live) return ["Stopped", "plain"];
  return Object.hasOwn(STATES, one.state) ? STATES[one.state] : [one.state, "plain"];
}

const isLow = (free) => free > 0 && free < LOW_DISK;
const isTroubled = (one) =>
  ["warning", "bad"].includes(describe(one)[1]) || one.backlog > LONG_BACKLOG || isLow(one.disk_free);

function bytes(size) {
  const power = Math.min(Math.max(Math.floor(Math.log10(size || 1) / 3), 1), 4);
  return `${+(size / 1000 ** power).toPrecision(3)} ${" kMGT"[power]}B`;
}

function cells(one) {
  const [name, tone, meaning] = describe(one);
  const heard = (content) => (one.heard ? content : "–");
  const flag = (wrong, text) => h("span", { class: wrong && "wrong" }, text);
  const small = (text) => text && h("small", {}, text);
  return [
    robot(one.name),
    [h("span", { class: `pill ${tone}` }, name), small(!outage() && (capital(one.detail) || meaning))],
    one.heard && state.problem ? moment(one.heard) : heard(`${duration(one.heard_ago * SECOND)} ago`),
    heard([`${one.caption_rate?.toFixed(1)} a minute`, small(one.dropped > 0 && `${one.dropped} skipped`)]),
    heard([
      flag(one.backlog > LONG_BACKLOG, one.backlog?.toLocaleString("en")),
      small(one.pending > 0 && `${one.pending} to caption`),
    ]),
    one.disk_free ? flag(isLow(one.disk_free), bytes(one.disk_free)) : "–",
    [one.observations.toLocaleString("en"), small(one.last_observation && `Last ${moment(one.last_observation)}`)],
  ];
}

function tile(name, value, note, wrong = false) {
  return h("div", { class: "panel tile" }, h("h3", {}, name), h("b", { class: wrong && "wrong" }, value), h("small", {}, note));
}

/** Count the robots that are not recording, by their state, and name any other trouble. */
function troubles(robots) {
  const trouble = (one) => (one.state === "recording" ? isTroubled(one) && "to look at" : describe(one)[0].toLowerCase());
  const names = robots.map(trouble).filter(Boolean);
  const told = [...new Set(names)].map((name) => `${names.filter((other) => other === name).length} ${name}`);
  if (state.team.disk_free < LOW_DISK) told.push("the base's disk is nearly full");
  return capital(told.join(", ")) || (robots.length ? "No problems" : "No robot has been heard");
}

function firstTile() {
  const { team } = state;
  const robots = team.robots.filter((one) => one.state !== "recorded");
  const recording = robots.filter((one) => one.state === "recording").length;
  if (outage()) return tile("Robots", "Unknown", outage(), true);
  if (!team.live && !recording) return tile("Robots", team.robots.length, "in this memory");
  return tile("Recording", `${recording} of ${robots.length}`, troubles(robots), recording === 0);
}

function show() {
  const { team } = state;
  const headings = ["Robot", "State", "Last heard", "Captions", "Backlog", "Disk free", "Records"];
  const advice = h("p", { class: "quiet" }, "Run ", h("code", {}, "egomas doctor"), " to find the cause of a problem.");
  renew(
    $("team-view"),
    h(
      "div",
      { class: "tiles" },
      firstTile(),
      tile("Records", team.observations.toLocaleString("en"), team.first ? span(team.first, team.last) : "None yet"),
      tile("Memory", bytes(team.memory_bytes), team.memory),
      tile("Disk free", bytes(team.disk_free), `of ${bytes(team.disk_total)} on the base`, team.disk_free < LOW_DISK),
    ),
    h(
      "div",
      { class: "panel" },
      team.robots.length ? table(headings, team.robots.map(cells)) : h("p", {}, "No robot has been heard yet."),
      team.live && (alarms() > 0 || team.robots.length === 0) && advice,
    ),
  );
}

/** Count the things that need attention. */
function alarms() {
  const { robots, live, disk_free } = state.team;
  if (outage()) return 1;
  return live ? robots.filter(isTroubled).length + (disk_free < LOW_DISK) : 0;
}

function source() {
  const { live, memory, robots } = state.team;
  if (state.problem) return ["Not connected", "bad"];
  if (!live) return [memory, ""];
  if (outage()) return ["Base down", "bad"];
  const isHeard = robots.some((one) => one.heard && !["away", "ended"].includes(one.state));
  return isHeard ? ["Live", "live"] : ["No robot heard", "warning"];
}

/** Say in the bar what the page shows, and whether that is up to date. */
export function showSource() {
  if (!state.team) return fill($("source")).setAttribute("class", "source");
  const [name, tone] = source();
  renew($("source"), `${name} · ${state.team.time_zone}`).setAttribute("class", `source ${tone}`);
}

addView("team", "Team", { show, follow: show, count: alarms });
