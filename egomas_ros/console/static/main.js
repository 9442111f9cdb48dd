// Starts the page, and follows the team. The event "changed" has it read the team at once.

// The views, in the order of their tabs.
import "./ask.js";
import "./alerts.js";
import "./history.js";
import "./records.js";
import "./team.js";
import "./recap.js";
import "./corrections.js";

import "./session.js";
import { get } from "./api.js";
import { SECOND, setZone } from "./clock.js";
import { $, capital, fill, renew } from "./dom.js";
import { state } from "./state.js";
import { outage, showSource } from "./team.js";
import { followView, isOnShow, reviseViews, showCounts, showView } from "./views.js";

const POLL = 3 * SECOND;
const POLL_HIDDEN = 30 * SECOND;
const PATIENCE = 8 * SECOND; // A base that loses power or its link refuses nothing: it is silent.

let timer;
let latest;

function showNotice() {
  const unread = state.problem && `${capital(state.problem)}. Trying again…`;
  const message = unread || (state.team && outage() && `${outage()}, so nothing new is stored.`);
  renew($("notice"), message).hidden = !message;
}

function fail(error) {
  const isOut = error.status === 401;
  if (error.status) $("sign-in").hidden = !isOut;
  state.problem = isOut ? "" : error.message;
  if (isOut && state.team) {
    state.team = null;
    reviseViews();
  }
  if (!state.team) showView();
  else if (isOnShow("team")) followView();
}

function succeed(team) {
  const [before, wasCutOff] = [state.team, state.problem];
  if (wasCutOff) fill($("still-in")).hidden = true;
  Object.assign(state, { team, problem: "" });
  $("sign-in").hidden = true;
  setZone(team.time_zone);
  if (!before) showView();
  else if (team.revision !== before.revision || wasCutOff) reviseViews();
  else followView();
}

async function poll() {
  clearTimeout(timer);
  const mine = (latest = AbortSignal.timeout(PATIENCE));
  const found = await get("team", {}, mine).catch((error) => error);
  if (latest !== mine) return;
  timer = setTimeout(poll, document.hidden ? POLL_HIDDEN : POLL);
  if (found instanceof Error) fail(found);
  else succeed(found);
  $("sign-out").hidden = !state.team?.signed_in;
  showNotice();
  showSource();
  showCounts();
}

addEventListener("changed", poll);
document.addEventListener("visibilitychange", () => document.hidden || poll());
poll();
setZone("UTC"); // The browser loads its time zones while the first reply is on its way.
