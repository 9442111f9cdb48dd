// A turn is a question with its reply. The log keeps it under a key, or else this page does.

import { get } from "./api.js";
import { clip } from "./dom.js";
import { state } from "./state.js";

export const MOST_EVIDENCE = 8;
const LONGEST_TEXT = 300;
const UNKEPT = "unkept-";

const asked = new Map(); // What was asked in this page.

/** Note a reply that has just come, and give its key. `forgets` is the team's when it was asked. */
export function remember(request, reply, elapsed, forgets) {
  const key = reply.id || UNKEPT + Math.random().toString(36).slice(2, 10);
  asked.set(key, { question: request.question, request, reply, elapsed, forgets, asked: Date.now() });
  return key;
}

export const forgetAll = () => asked.clear();

/** Tell whether it may quote a record that is not among its evidence, and so cannot be looked up. */
const restsOnMore = (reply, stored) => reply.evidence.length >= MOST_EVIDENCE || stored < reply.evidence.length;

/** Bring its evidence up to date. If some of that has been removed, the turn is withdrawn. */
async function checked(turn, signal) {
  const id = turn.reply.evidence.map((seen) => seen.id);
  const lookUp = (path) => get(path, { id }, signal);
  const [page, { corrections }] = id.length ? await Promise.all(["lookup", "corrections"].map(lookUp)) : [{}, {}];
  const now = turn.reply.evidence.map((seen) => {
    const stored = page.observations.find((one) => one.id === seen.id);
    const made = corrections.find((one) => one.id === seen.id);
    if (!stored) return made ? { ...seen, isWrong: true } : seen.kind === "look" && seen;
    if (stored.corrected === (seen.corrected ?? "")) return seen;
    return { ...stored, text: clip(stored.text, LONGEST_TEXT), isChanged: true };
  });
  const isUnsure = !turn.isKept && turn.forgets !== state.team.forgets && restsOnMore(turn.reply, page.total);
  if (!now.every(Boolean) || isUnsure) return { key: turn.key, asked: turn.asked, evidence: [] };
  const corrected = turn.corrected || now.some((seen) => seen.isWrong || seen.isChanged);
  return { ...turn, corrected, evidence: now, pictured: page.pictured ?? [] };
}

/** Give a turn as it may be shown now. One that was withdrawn has no `question` and no `reply`. */
export async function recall(key, signal) {
  // A log that cannot be read must not cost an answer that this page has.
  const unlessAsked = (error) => (asked.has(key) && error.status >= 404 ? null : Promise.reject(error));
  const kept = !key.startsWith(UNKEPT) && (await get(`answers/${encodeURIComponent(key)}`, {}, signal).catch(unlessAsked));
  if (!kept && !asked.has(key)) {
    return { key, evidence: [], problem: "This answer was not kept, so it went with the page that asked for it." };
  }
  const turn = { ...asked.get(key), ...kept, key, isKept: Boolean(kept) };
  const found = turn.reply ? await checked(turn, signal) : { key, asked: turn.asked, evidence: [] };
  if (!found.reply && asked.has(key)) asked.set(key, { asked: turn.asked });
  return found;
}
