// The History view: what was asked, through which door, and what went unanswered.

import { WITHDRAWN, statusPill } from "./answer.js";
import { get, newest } from "./api.js";
import { tag } from "./cards.js";
import { moment } from "./clock.js";
import { $, capital, clip, fill, h, renew } from "./dom.js";
import { addView, keepAddress, viewLink } from "./views.js";

const PAGE = 30;
const LARGEST_PAGE = 1000;
const DOORS = { console: "Console", json: "JSON API", python: "Python", terminal: "Terminal", ros: "ROS", mcp: "MCP" };

let listed = [];
let isStale = false; // Some of those listed may have been withdrawn.
let isPaging = false;

function row(one) {
  const door = Object.hasOwn(DOORS, one.door) ? DOORS[one.door] : one.door;
  const question = one.withdrawn
    ? h("p", { class: "quiet" }, WITHDRAWN)
    : h("p", { class: "words", dir: "auto" }, viewLink("ask", { answer: one.id }, one.question));
  return h(
    "li",
    {},
    h("time", {}, moment(one.asked)),
    h("div", { class: "told" }, question, h("p", { class: "quiet", dir: "auto" }, clip(one.answer, 240))),
    h("div", { class: "facts" }, tag(door), statusPill(one)),
  );
}

function notice(isOn) {
  if (!isOn) return "The log of questions is turned off, so new answers are not kept. See answering.log in the team file.";
  if (listed.length) return "";
  return $("unanswered").checked ? "No question has gone unanswered." : "Nothing has been asked yet.";
}

function clear() {
  load.stop();
  [listed, isPaging] = [[], false];
  fill($("history"));
  $("older").hidden = true;
}

const fetchPage = (limit, before, signal) => get("answers", { limit, before, unanswered: $("unanswered").checked }, signal);

/** Without `older`, the newest are read, and joined to those on show. */
const load = newest(
  async (signal, { older = false } = {}) => {
    isPaging = older;
    const limit = isStale ? Math.min(Math.max(listed.length, PAGE), LARGEST_PAGE) : PAGE;
    const page = await fetchPage(limit, older && !isStale ? listed.at(-1).id : "", signal);
    const joint = isStale || !page.more ? -1 : listed.findIndex(({ id }) => id === page.answers.at(-1).id);
    if (older && !isStale) listed = [...listed, ...page.answers];
    else listed = [...page.answers, ...(joint < 0 ? [] : listed.slice(joint + 1))];
    if (older || joint < 0) $("older").hidden = !page.more;
    [isStale, isPaging] = [false, false];
    renew($("history"), listed.map(row));
    renew($("history-note"), notice(page.is_on)).className = page.is_on ? "quiet" : "notice";
  },
  (message) => {
    if (isStale) clear();
    isPaging = false;
    renew($("history-note"), capital(message)).className = "problem";
  },
);

function start() {
  listed = [];
  load();
}

$("older").onclick = () => load({ older: listed.length > 0 });
$("unanswered").onchange = () => {
  keepAddress();
  start();
};

addView("history", "History", {
  show(parameters) {
    $("unanswered").checked = parameters.get("unanswered") === "true";
    start();
  },
  parameters: () => ({ unanswered: $("unanswered").checked || "" }),
  follow: () => isPaging || load(),
  revise() {
    isStale = true;
    load();
  },
  clear,
});
