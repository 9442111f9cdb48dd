// Draws an answer: the conversation that led to it, its question, and its evidence.

import { card, gapList } from "./cards.js";
import { day, second } from "./clock.js";
import { count, h } from "./dom.js";
import { nobodyRecording } from "./gaps.js";
import { state } from "./state.js";
import { viewLink } from "./views.js";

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
  standing_question: "A standing question",
};
export const WITHDRAWN = "Withdrawn: records behind it were removed.";

export const statusPill = ({ status, reason }) => h("span", { class: `pill ${status}` }, REASONS[reason] ?? STATUSES[status]);

function provenance(reply, elapsed) {
  return [
    `Method ${reply.method}`,
    reply.model && reply.model !== "none" ? reply.model : "no model",
    reply.rounds > 1 && count(reply.rounds, "round"),
    reply.frames_examined && `${count(reply.frames_examined, "frame")} examined`,
    elapsed >= 0 && `${elapsed.toFixed(1)} s`,
  ].filter(Boolean).join(" · ");
}

function grounds({ reply, elapsed, evidence, pictured }) {
  const { status, gaps = [], explanation } = reply;
  const cited = h(
    "div",
    { class: "cited", "--cards": evidence.length },
    h("h3", {}, status === "answered" ? "Evidence" : "Nearest records"),
    h("div", { class: "cards" }, evidence.map((e, at) => card(e, at + 1, pictured.includes(e.id)))),
  );
  const missing = () => h("div", { class: "missing" }, h("h3", {}, `Records are missing in ${count(gaps.length, "span")}`), gapList(gaps));
  const how = h(
    "div",
    { class: "how" },
    h("h3", {}, "How it was found"),
    h("p", { class: "explanation" }, explanation),
    h("p", { class: "quiet" }, provenance(reply, elapsed)),
    gaps.length > 0 && missing(),
  );
  return h("div", { class: "grounds" }, evidence.length > 0 && cited, (explanation || gaps.length > 0) && how);
}

/** List earlier turns. Those whose answer is not at hand have only a `question`. */
export function thread(turns) {
  const line = ({ key, earlier, question, reply }) => {
    if (!question) return h("li", { class: "quiet" }, WITHDRAWN);
    const asked = key ? viewLink("ask", { answer: key, earlier }, question) : question;
    return h("li", { dir: "auto" }, asked, reply && h("span", {}, reply.answer));
  };
  const heading = h("h3", {}, "Earlier in this conversation");
  return turns.length > 0 && h("div", { class: "panel thread" }, heading, h("ol", {}, turns.map(line)));
}

/** `actions` are the buttons at its foot. A withdrawn turn has no `reply`. */
export function answerPanel(turn, actions) {
  const { reply, question, asked } = turn;
  const when = asked && h("time", {}, `Asked ${day(asked, true)}, ${second(asked)}`, h("span", { class: "printed" }, ` (${state.team.time_zone})`));
  if (!reply) {
    const told = h("p", { class: "sentence long" }, turn.problem ?? `${WITHDRAWN} They were forgotten, or have expired.`);
    return h("div", { class: "panel answer" }, h("div", { class: "facts" }, when), told, actions);
  }
  const isAnswered = reply.status === "answered";
  return h(
    "div",
    { class: `panel answer ${reply.status}` },
    h("h2", { class: "asked", dir: "auto" }, question),
    h("div", { class: "facts" }, statusPill(reply), isAnswered && `Confidence ${Math.round(reply.confidence * 100)}%`, when),
    h("p", { class: `sentence ${reply.answer.length > 200 ? "long" : ""}`, dir: "auto" }, reply.answer),
    Boolean(reply.understood_as) && h("p", { class: "understood" }, `Understood as: ${reply.understood_as}`),
    reply.reason === "standing_question" && h("p", { class: "understood" }, viewLink("alerts", { watch: question }, "Try it, and set it as a watch")),
    turn.corrected && h("p", { class: "notice" }, "Some of its evidence has been corrected since. Ask again for an answer that follows the correction."),
    nobodyRecording(reply.gaps ?? []),
    grounds(turn),
    actions,
  );
}
