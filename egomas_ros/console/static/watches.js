// Lists, tries, sets and removes standing questions.

import { call, get, newest } from "./api.js";
import { open, tag } from "./cards.js";
import { moment } from "./clock.js";
import { $, capital, count, fill, h, renew } from "./dom.js";
import { robot, state } from "./state.js";

const MOST_TRIED = 5;

const sentence = (message) => capital(message).replace(/([^.?!])$/, "$1.");
const chosen = (name) => [...$(name).querySelectorAll(":checked")].map(({ value }) => value);

function post(path, signal) {
  const hours = $("watch-hours").value.split(";").filter((part) => part.trim());
  const request = { text: $("watch-text").value, places: chosen("watch-places"), agents: chosen("watch-agents"), hours };
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(request), signal };
  return call(path, {}, options).then((response) => response.json());
}

const refuse = (message) => fill($("trial"), h("p", { class: "problem" }, sentence(message)));
const understood = ({ understood_as }) => h("p", { class: "understood", dir: "auto" }, `Understood as: ${understood_as}`);

function wouldHave({ start, agents, place, text, evidence: [first] }) {
  const told = h("div", { class: "told" }, h("p", { class: "words", dir: "auto" }, text), h("div", { class: "facts" }, h("time", {}, moment(start)), agents.map(robot), tag(place)));
  return h("button", { class: "row", type: "button", onclick: () => open(first.id, first) }, told);
}

const tryOut = newest(async (signal) => {
  fill($("trial"), h("p", { class: "quiet" }, "Reading the past…"));
  const trial = await post("watches/try", signal);
  const { length } = trial.alerts;
  const heading = `The past would have raised ${count(length, "alert")}${length > MOST_TRIED ? `. The last ${MOST_TRIED}:` : "."}`;
  const notes = trial.notes.map((note) => h("p", { class: "quiet" }, sentence(note)));
  fill($("trial"), understood(trial), notes, h("h3", {}, heading), trial.alerts.slice(-MOST_TRIED).reverse().map(wouldHave));
}, refuse);

async function add(event) {
  event.preventDefault();
  tryOut.stop();
  $("set-watch").disabled = true;
  try {
    const watch = await post("watches");
    $("watch-form").reset();
    fill($("trial"), h("p", {}, "The watch is set."), understood(watch));
  } catch (error) {
    refuse(error.message);
  }
  $("set-watch").disabled = false;
  loadWatches();
}

async function remove(watch) {
  if (!confirm(`Stop watching for this?\n\n${watch.text}`)) return;
  await call(`watches/${watch.id}`, {}, { method: "DELETE" }).then(() => fill($("trial")), (error) => refuse(error.message));
  loadWatches();
}

function item(watch) {
  const told = h("div", { class: "told" }, h("p", { class: "words", dir: "auto" }, watch.text), h("p", { class: "quiet", dir: "auto" }, watch.understood_as));
  return h("li", {}, told, h("button", { type: "button", "data-key": watch.id, onclick: () => remove(watch) }, "Remove"));
}

/** A box that is ticked stays so, since it looks the same to `renew`. */
function offer(list, names) {
  renew($(list), names.map((value) => h("label", {}, h("input", { type: "checkbox", value }), value)));
  $(list).parentElement.hidden = names.length === 0;
}

export const loadWatches = newest(
  async (signal) => {
    offer("watch-places", state.team.places);
    offer("watch-agents", state.team.robots.map(({ name }) => name));
    const { watches, warning } = await get("watches", {}, signal);
    renew($("watches"), watches.map(item));
    renew($("no-alarm"), warning).hidden = false;
  },
  () => {}, // The alerts beside them say what is wrong.
);

/** Put a sentence in the form, and show what would come of it. */
export function offerWatch(text) {
  $("watch-text").value = text;
  $("watch-form").scrollIntoView({ block: "nearest" });
  tryOut();
}

export function reviseWatches() {
  tryOut.stop();
  fill($("trial"));
  loadWatches();
}

export function clearWatches() {
  tryOut.stop();
  loadWatches.stop();
  for (const part of ["trial", "watches", "watch-places", "watch-agents"]) fill($(part));
}

$("watch-form").onsubmit = add;
$("try-watch").onclick = () => $("watch-form").reportValidity() && tryOut();
