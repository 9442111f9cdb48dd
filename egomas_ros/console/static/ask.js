// The Ask view: the question box, its progress, and the conversation.

import { answerPanel, thread } from "./answer.js";
import { Refusal, ask, newest } from "./api.js";
import { $, capital, fill, h, renew } from "./dom.js";
import { clearExplorer, keepUp, reviseExplorer, showEvidence, showExplorer } from "./explore.js";
import { selectionParameters } from "./selection.js";
import { state } from "./state.js";
import { MOST_EVIDENCE, forgetAll, recall, remember } from "./turns.js";
import { addStep, addView, isOnShow, openView } from "./views.js";

const MOST_PREVIOUS = 10;
const MOST_EARLIER = 3; // Earlier turns whose keys an address holds, so that their answers are shown.

let where = { answer: "", earlier: [] }; // The keys of the turn on show, and of those before it.
let turn = null;
let before = []; // The turns that it follows.
let hasFailed = false; // Or how to load it again.
let running = null;
let recalling; // A question waits for this, to know what it follows.

/** Give the turns that the next question follows. One that failed is no part of the conversation. */
function conversation() {
  const counts = ["answered", "not_observed"].includes(turn?.reply?.status);
  const all = [...before, ...(counts ? [{ ...turn, earlier: where.earlier }] : [])];
  return all.filter(({ question }) => question).slice(-MOST_PREVIOUS);
}

function put(question) {
  $("question").value = question;
  $("ask").requestSubmit();
}

function startAfresh() {
  openView("ask", {});
  $("question").focus();
}

function keeping() {
  if (!turn.reply?.method) return "";
  if (turn.isKept) return "This page's address shows this answer to a colleague.";
  const why = state.team.keeps_answers ? "the log of questions is out of order" : "the log of questions is turned off";
  return `This answer is not kept, and has no address to share: ${why}.`;
}

function actions() {
  const button = (name, onclick) => h("button", { type: "button", "data-key": name, onclick }, name);
  const copy = ({ target }) =>
    navigator.clipboard.writeText(location.href).then(() => "Copied", () => "Could not copy").then((told) => fill(target, told));
  return h(
    "div",
    { class: "tools actions" },
    h("span", { class: "quiet spacer" }, conversation().length > 0 && "Your next question follows on. ", keeping()),
    turn.corrected && button("Ask again", () => submit(turn.question, before)),
    turn.isKept && navigator.clipboard && button("Copy link", copy),
    turn.reply && button("Print", () => load({ then: print })),
    button("New conversation", startAfresh),
  );
}

function draw() {
  renew($("thread"), thread(running ? conversation() : before));
  renew($("answer"), turn && !running && answerPanel(turn, actions()));
  $("thread").querySelector("ol")?.scrollTo(0, 1e6);
}

/** Pair the questions that a turn followed with those of their turns that the address names. */
async function turnsBefore({ request }, signal) {
  const unknown = (error) => (error.status === 404 ? { problem: true } : Promise.reject(error));
  const known = await Promise.all(where.earlier.map((key) => recall(key, signal).catch(unknown)));
  return (request?.previous ?? []).map((question, at, all) => {
    const place = at - all.length + known.length;
    const its = known[place];
    if (its && !its.reply && !its.problem) return its;
    return its?.question?.trim() === question.trim() ? { ...its, earlier: where.earlier.slice(0, place) } : { question };
  });
}

function settle(found, earlier, { isNew = false, fillsTheBox = false }) {
  const box = $("question");
  if (fillsTheBox || (!found?.question && box.value.trim() === turn?.question?.trim())) box.value = found?.question ?? "";
  const evidence = found && !running ? found.evidence : [];
  [turn, before] = [found, earlier];
  draw();
  if (isNew || JSON.stringify(evidence) !== JSON.stringify(state.evidence)) showEvidence(evidence, { isNew });
}

const read = newest(async (signal, options) => {
  try {
    const found = where.answer ? await recall(where.answer, signal) : null;
    settle(found, found ? await turnsBefore(found, signal) : [], options);
    hasFailed = false;
    options.then?.();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    hasFailed = error.status !== 404 && { ...options, then: null };
    settle({ key: where.answer, evidence: [], problem: `${capital(error.message)}.` }, [], options);
  }
});

const load = (options = {}) => (recalling = read(options));

function showStage({ stage, elapsed }) {
  const text = `${capital(stage)}…`;
  if ($("stage").textContent !== text) fill($("stage"), text);
  fill($("elapsed"), `${Math.round(elapsed)} s`);
}

function stop() {
  running?.abort();
  running = null;
  $("progress").hidden = true;
}

function failure(error, signal) {
  if (signal.aborted) return { status: "cancelled", answer: "The question was cancelled.", evidence: [] };
  const answer = error instanceof Refusal ? capital(error.message) : "The console stopped before it answered";
  return { status: error.status === 400 ? "bad_request" : "unavailable", answer, evidence: [] };
}

async function submit(question, given) {
  stop();
  const mine = (running = new AbortController());
  showStage({ stage: "asking", elapsed: 0 });
  $("progress").hidden = false;
  await recalling;
  const [turns, { forgets }] = [given ?? conversation(), state.team];
  const previous = turns.map((one) => one.question);
  const request = { question, previous, look_again: $("look-again").value, max_evidence: MOST_EVIDENCE };
  draw();
  showEvidence([]);
  const { reply, elapsed } = await ask(request, showStage, mine.signal).catch((error) => ({ reply: failure(error, mine.signal) }));
  if (running !== mine) return;
  const keys = turns.slice(-MOST_EARLIER).map(({ key }) => key);
  where = { answer: remember(request, reply, elapsed, forgets), earlier: keys.slice(keys.lastIndexOf(undefined) + 1) };
  stop();
  const shown = load({ isNew: true });
  if (isOnShow("ask")) addStep({ ...parameters(), since: "", until: "", last: "" });
  await shown;
}

/** Offer questions that name this team's own robots and places. */
function showExamples() {
  const { robots, places } = state.team;
  const busy = robots.find((robot) => robot.observations);
  const examples = [
    busy && "What happened today?",
    busy && `What did ${busy.name} see in the last hour?`,
    places[0] && `Who was last in the ${places[0]}?`,
  ].filter(Boolean);
  renew($("examples"), examples.map((text) => h("button", { type: "button", onclick: () => put(text) }, text)));
}

const parameters = () => ({ ...where, ...selectionParameters({ withAnswer: true }) });

function show(given) {
  const wanted = { answer: given.get("answer") ?? "", earlier: given.getAll("earlier").slice(-MOST_EARLIER) };
  const isOther = wanted.answer !== where.answer;
  where = wanted;
  if (isOther) {
    stop();
    settle(null, [], { fillsTheBox: true });
  }
  showExamples();
  showExplorer(given);
  if (isOther || (where.answer && !turn)) load({ fillsTheBox: true });
}

$("ask").addEventListener("submit", (event) => {
  event.preventDefault();
  submit($("question").value);
});
$("cancel").addEventListener("click", () => running?.abort());

addView("ask", "Ask", {
  show,
  parameters,
  follow() {
    showExamples();
    keepUp();
    if (hasFailed) load(hasFailed);
  },
  revise() {
    showExamples();
    reviseExplorer();
    load();
  },
  clear() {
    fill($("examples"));
    clearExplorer();
    if (state.team) return load(); // Its pins stay on the timeline.
    stop();
    read.stop();
    forgetAll();
    settle(null, [], { fillsTheBox: true });
  },
});
