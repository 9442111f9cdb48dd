// The question box, its progress, and the answer with its evidence.

import { ask, get } from "./api.js";
import { card, gapList } from "./cards.js";
import { $, capital, count, fill, h } from "./dom.js";
import { keepUp, showExplorer } from "./explore.js";
import { state } from "./state.js";
import { addView } from "./views.js";

const MOST_EVIDENCE = 8;
const MOST_PREVIOUS = 10;
const STATUSES = {
  answered: "Answered",
  not_observed: "Not observed",
  bad_request: "Not accepted",
  timed_out: "Out of time",
  unavailable: "Unavailable",
  cancelled: "Cancelled",
};
// Of the reasons for not_observed, only not_seen is a claim about the site.
const REASONS = {
  not_understood: "Not understood",
  nobody_looked: "Nobody looked",
  unfinished: "Could not finish looking",
};

let running;
let previous = []; // The questions so far, which a follow-up may lean on.

function provenance(reply, elapsed) {
  return [
    `Method ${reply.method}`,
    reply.model && reply.model !== "none" ? reply.model : "no model",
    reply.rounds > 1 && count(reply.rounds, "round"),
    reply.frames_examined && `${count(reply.frames_examined, "frame")} examined`,
    `${elapsed.toFixed(1)} s`,
  ].filter(Boolean).join(" · ");
}

function showReply(reply, elapsed = 0, pictured = []) {
  const { status, evidence = [], gaps = [], explanation } = reply;
  const answered = status === "answered";
  const missing = `Records are missing in ${count(gaps.length, "span")}`;
  const cited = h(
    "div",
    { class: "cited", "--cards": evidence.length },
    h("h3", {}, answered ? "Evidence" : "Nearest records"),
    h("div", { class: "cards" }, evidence.map((e, at) => card(e, at + 1, pictured.includes(e.id)))),
  );
  const how = h(
    "div",
    { class: "how" },
    h("h3", {}, "How it was found"),
    h("p", { class: "explanation" }, explanation),
    h("p", { class: "quiet" }, provenance(reply, elapsed)),
    gaps.length > 0 && h("details", { class: "missing" }, h("summary", {}, missing), gapList(gaps)),
  );
  const panel = h(
    "div",
    { class: `panel answer ${status}` },
    h(
      "div",
      { class: "facts" },
      h("span", { class: `pill ${status}` }, REASONS[reply.reason] ?? STATUSES[status]),
      answered && `Confidence ${Math.round(reply.confidence * 100)}%`,
    ),
    h("p", { class: `sentence ${reply.answer.length > 200 ? "long" : ""}` }, reply.answer),
    Boolean(reply.understood_as) && h("p", { class: "understood" }, `Understood as: ${reply.understood_as}`),
    h("div", { class: "grounds" }, evidence.length > 0 && cited, (explanation || gaps.length > 0) && how),
  );
  fill($("answer"), panel);
  cite(evidence);
}

function cite(evidence) {
  state.evidence = evidence;
  dispatchEvent(new Event("evidence"));
}

function showStage({ stage, elapsed }) {
  const text = `${capital(stage)}…`;
  if ($("stage").textContent !== text) fill($("stage"), text);
  fill($("elapsed"), `${Math.round(elapsed)} s`);
}

async function submit(event) {
  event.preventDefault();
  running?.abort();
  const mine = (running = new AbortController());
  const request = {
    question: $("question").value,
    previous,
    look_again: $("look-again").value,
    max_evidence: MOST_EVIDENCE,
  };
  fill($("answer"));
  cite([]);
  showStage({ stage: "asking", elapsed: 0 });
  $("progress").hidden = false;
  try {
    const { reply, elapsed } = await ask(request, showStage, mine.signal);
    if (["answered", "not_observed"].includes(reply.status)) {
      previous = [...previous, request.question].slice(-MOST_PREVIOUS);
    }
    const id = reply.evidence.map((seen) => seen.id);
    const found = await get("lookup", { id }, mine.signal).catch(() => ({}));
    if (running === mine) showReply(reply, elapsed, found.pictured);
  } catch (error) {
    if (running !== mine) return;
    if (mine.signal.aborted) showReply({ status: "cancelled", answer: "The question was cancelled." });
    else showReply({ status: error.status === 400 ? "bad_request" : "unavailable", answer: capital(error.message) });
  } finally {
    if (running === mine) $("progress").hidden = true;
  }
}

/** Offer questions that name this team's own robots and places. */
export function showExamples() {
  const { robots, places } = state.team;
  const busy = robots.find((robot) => robot.observations);
  const examples = [
    busy && "What happened today?",
    busy && `What did ${busy.name} see in the last hour?`,
    places[0] && `Who was last in the ${places[0]}?`,
  ].filter(Boolean);
  if ($("examples").textContent === examples.join("")) return;
  const example = (text) => {
    const onclick = () => {
      $("question").value = text;
      $("ask").requestSubmit();
    };
    return h("button", { type: "button", onclick }, text);
  };
  fill($("examples"), examples.map(example));
}

$("ask").addEventListener("submit", submit);
$("cancel").addEventListener("click", () => running.abort());
addView("ask", "Ask", {
  show: () => [showExamples(), showExplorer()],
  follow: () => [showExamples(), keepUp()],
  clear: () => fill($("answer")),
});
