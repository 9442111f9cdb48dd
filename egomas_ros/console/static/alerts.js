// The Alerts view: what the watches have caught, beside the watches themselves.

import { call, get, newest } from "./api.js";
import { card, tag, thumbnail } from "./cards.js";
import { moment, span } from "./clock.js";
import { openDialog } from "./dialog.js";
import { $, capital, count, fill, h, renew } from "./dom.js";
import { robot } from "./state.js";
import { addView, keepAddress } from "./views.js";
import { clearWatches, loadWatches, offerWatch, reviseWatches } from "./watches.js";

const PAGE = 20;
const TITLE = document.title;

let offset = 0;

/** The records are read again, so that the dialog follows corrections and removals. */
function openEvidence(alert) {
  return openDialog(async (signal) => {
    const page = await get("lookup", { id: alert.evidence.map(({ id }) => id) }, signal);
    if (!page.total) return ["Alert", h("p", { class: "words" }, "Its records are no longer in the memory.")];
    const marked = (seen) => ({ ...seen, marks: alert.evidence.find(({ id }) => id === seen.id).marks });
    const cards = page.observations.map((seen, at) => card(marked(seen), at + 1, page.pictured.includes(seen.id)));
    return ["Alert", h("p", { class: "words", dir: "auto" }, alert.watch), h("h3", {}, "Evidence"), h("div", { class: "cards" }, cards)];
  });
}

async function acknowledge(alert) {
  const problem = await call(`alerts/${alert.id}/acknowledge`, {}, { method: "POST" }).then(() => "", (error) => error.message);
  fill($("alert-problem"), problem && `Not acknowledged: ${problem}.`);
  dispatchEvent(new Event("changed"));
}

function standing(alert) {
  const key = `${alert.id} seen`; // The button hands the keyboard's focus on to what replaces it.
  const pill = (style, text) => h("span", { class: style, "data-key": key, tabindex: -1 }, text);
  if (alert.withdrawn) return pill("pill", "Withdrawn: its records were corrected");
  if (alert.acknowledged) return pill("pill good", `Acknowledged ${moment(alert.acknowledged)}`);
  return h("button", { type: "button", class: "primary", "data-key": key, onclick: () => acknowledge(alert) }, "Acknowledge");
}

function item(alert, pictured) {
  const picture = alert.evidence.find(({ id }) => pictured.includes(id));
  const key = [alert.id, ...alert.evidence.map(({ id }) => id)].join();
  return h(
    "li",
    { class: alert.acknowledged || alert.withdrawn ? "" : "open" },
    picture && thumbnail(picture.id),
    h(
      "div",
      { class: "told" },
      h("h3", { dir: "auto" }, alert.watch),
      h("p", { class: "words", dir: "auto" }, alert.text),
      h("div", { class: "facts" }, h("time", {}, span(alert.start, alert.end)), alert.agents.map(robot), tag(alert.place)),
      alert.late && h("p", { class: "late" }, `Arrived late: raised ${moment(alert.raised)}`),
    ),
    h(
      "div",
      { class: "tools" },
      alert.evidence.length > 0 && h("button", { type: "button", "data-key": key, onclick: () => openEvidence(alert) }, count(alert.evidence.length, "record")),
      standing(alert),
    ),
  );
}

function clearAlerts() {
  load.stop();
  fill($("alerts"));
}

const load = newest(
  async (signal) => {
    const unacknowledged = $("unacknowledged").checked;
    const page = await get("alerts", { limit: PAGE, offset, unacknowledged }, signal);
    if (offset && !page.alerts.length) return turn(-offset);
    const id = page.alerts.flatMap(({ evidence }) => evidence.slice(0, 5).map((seen) => seen.id));
    const { pictured } = id.length ? await get("lookup", { id }, signal) : {};
    renew($("alerts"), page.alerts.map((alert) => item(alert, pictured)));
    const none = unacknowledged ? "No alert waits to be acknowledged." : "No alert has been raised.";
    renew($("alerts-note"), !page.alerts.length && none).className = "quiet";
    $("newer-alerts").hidden = offset === 0;
    $("older-alerts").hidden = offset + page.alerts.length >= page.total;
  },
  (message) => (renew($("alerts-note"), capital(message)).className = "problem"),
);

function turn(by) {
  offset += by;
  return load();
}

$("newer-alerts").onclick = () => turn(-PAGE);
$("older-alerts").onclick = () => turn(PAGE);
$("unacknowledged").onchange = () => {
  keepAddress();
  turn(-offset);
};

addView("alerts", "Alerts", {
  show(parameters) {
    $("unacknowledged").checked = parameters.get("unacknowledged") === "true";
    turn(-offset);
    loadWatches();
    if (!parameters.get("watch")) return;
    offerWatch(parameters.get("watch"));
    keepAddress(); // Or a reload would offer it again once it is set.
  },
  parameters: () => ({ unacknowledged: $("unacknowledged").checked || "" }),
  follow() {
    load();
    loadWatches();
  },
  revise() {
    clearAlerts();
    load();
    reviseWatches();
  },
  clear() {
    clearAlerts();
    clearWatches();
    document.title = TITLE;
  },
  async count() {
    const { unacknowledged } = await get("alerts", { limit: 1 });
    document.title = unacknowledged ? `(${unacknowledged}) ${TITLE}` : TITLE; // For a tab in the background.
    return unacknowledged;
  },
});
