// An observation as a card or a row, and in full in the dialog. Events open there too.

import { call, get, url } from "./api.js";
import { moment, ms, span } from "./clock.js";
import { controls, correctionOf, original, withdrawn } from "./correcting.js";
import { closeDialog, openDialog } from "./dialog.js";
import { capital, count, fill, h } from "./dom.js";
import { marked } from "./marks.js";
import { robot, state } from "./state.js";

const MOST_SOURCES = 50;
const KINDS = { speech: "said", note: "note", summary: "summary", look: "looked again" };
// As the memory cuts words: Chinese and Japanese by the character.
const WORD = /([\u3040-\u30ff\u3400-\u9fff]|(?:(?![\u3040-\u30ff\u3400-\u9fff])[\p{L}\p{N}])+)/u;

function words(seen) {
  const parts = seen.text
    .split(WORD)
    .map((part) => (seen.matched.includes(part.toLowerCase()) ? h("mark", {}, part) : part));
  return h("p", { class: "words", dir: "auto" }, seen.speaker && h("b", {}, `${seen.speaker}: `), parts);
}

export const tag = (text) => text && h("span", { class: "tag" }, text);

const tags = (seen) => [tag(seen.place), tag(seen.camera), tag(KINDS[seen.kind])];

export const thumbnail = (id) => h("img", { src: url("thumbnail", { id }), alt: "" });

const opens = (seen, style) =>
  ({ class: style, type: "button", "data-key": seen.id, onclick: () => open(seen.id, seen) });

/** A look that was not stored has no thumbnail, so its frame stands in, if that can be had. */
function preview(seen, pictured) {
  if (pictured) return thumbnail(seen.id);
  const onerror = ({ target }) => (target.closest(".marked") ?? target).remove();
  const src = url("frame", { agent: seen.agent, frame: seen.frame });
  return seen.kind === "look" && seen.frame && h("img", { src, alt: "", onerror });
}

export function card(seen, number, pictured) {
  const image = preview(seen, pictured);
  const since = (seen.isWrong && "marked wrong since") || (seen.isChanged && "changed since");
  return h(
    "button",
    opens(seen, seen.isWrong ? "card mistaken" : "card"),
    image && marked(image, seen.marks),
    h("div", { class: "who" }, h("span", { class: "number" }, number), robot(seen.agent)),
    h("div", { class: "facts" }, h("time", {}, moment(seen.start)), tags(seen), tag(since)),
    words(seen),
    original(seen.corrected, seen.original),
  );
}

export function rows(page) {
  return page.observations.map((seen) =>
    h(
      "button",
      opens(seen, "row"),
      h("time", {}, moment(seen.start)),
      robot(seen.agent),
      h(
        "div",
        { class: "told" },
        words(seen),
        original(seen.corrected, seen.original),
        h("div", { class: "facts" }, tags(seen)),
      ),
      page.pictured.includes(seen.id) && thumbnail(seen.id),
    ),
  );
}

function facts(pairs) {
  const known = pairs.filter(([, value]) => value);
  return h("dl", {}, known.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]));
}

function locate(start, end) {
  const go = () => {
    closeDialog();
    dispatchEvent(new CustomEvent("locate", { detail: [ms(start), ms(end)] }));
  };
  return h("button", { type: "button", onclick: go }, "Show on the timeline");
}

/** Show the thumbnail at once, and the full frame when the robot has sent it. */
function picture(seen, pictured) {
  const waiting = seen.frame ? "Fetching the full frame…" : "No full frame was kept.";
  const note = h("figcaption", {}, waiting);
  const figure = h("figure", {}, pictured && marked(thumbnail(seen.id), seen.marks), note);
  const fetchFrame = async () => {
    const frame = await call("frame", { agent: seen.agent, frame: seen.frame });
    const src = URL.createObjectURL(await frame.blob());
    const onload = () => URL.revokeObjectURL(src);
    fill(figure, marked(h("img", { src, alt: "The full frame", class: "full", onload }), seen.marks));
  };
  if (seen.frame) fetchFrame().catch((error) => fill(note, `No full frame: ${error.message}`));
  return (pictured || seen.frame) && figure;
}

/** Open an observation. `cited` is how an answer gave it; a look may be stored nowhere else. */
export function open(id, cited) {
  const { forgets } = state.team;
  return openDialog(async (signal) => {
    const [page, made] = await Promise.all([get("lookup", { id }, signal), correctionOf(id, signal)]);
    if (made?.state === "wrong") {
      const where = facts([["When", span(made.start, made.end, true)], ["Place", made.place]]);
      return [robot(made.agent), withdrawn(made), where, controls(id, made.original, made)];
    }
    const isLook = cited?.kind === "look" && forgets === state.team.forgets;
    const stored = page.observations[0] ?? (isLook && cited);
    if (!stored) return ["Observation", h("p", { class: "words" }, "It is no longer in the memory.")];
    const seen = { ...stored, matched: cited?.matched ?? [], marks: cited?.marks ?? stored.marks };
    const { pose } = seen;
    return [
      robot(seen.agent),
      picture(seen, page.pictured.length > 0),
      words(seen),
      original(made?.changed, made?.original),
      facts([
        ["When", span(seen.start, seen.end, true)],
        ["Place", seen.place],
        ["Position", pose && `x ${pose.x.toFixed(2)}, y ${pose.y.toFixed(2)} m in ${pose.frame_id}`],
        ["Camera", seen.camera],
        ["Kind", seen.kind],
        ["Id", page.total > 0 && id],
      ]),
      locate(seen.start, seen.end),
      page.total > 0 && controls(id, seen.text, made),
    ];
  });
}

export function openEvent(event) {
  const all = event.observation_ids.length;
  const id = event.observation_ids.slice(0, MOST_SOURCES);
  const { revision } = state.team;
  let first;
  return openDialog(async (signal) => {
    const page = await get("lookup", { id }, signal);
    const told = page.observations.map((seen) => seen.text).join("\n");
    first ??= told;
    // It may quote records that were not looked up, and a model has read its whole window.
    const isUnsure = revision !== state.team.revision && (all > id.length || event.model);
    if (page.total < id.length || told !== first || isUnsure) {
      const note = "Records were removed or corrected since this event was made, so it is not shown.";
      return ["Event", h("p", { class: "words" }, note), page.total > 0 && h("h3", {}, "Its records now"), rows(page)];
    }
    return [
      "Event",
      h("p", { class: "words", dir: "auto" }, event.speaker && h("b", {}, `${event.speaker}: `), event.what),
      facts([
        ["When", span(event.start, event.end, true)],
        ["Where", event.where],
        ["Who", event.who.join(", ")],
        ["How", event.how],
        ["Written by", event.model],
      ]),
      locate(event.start, event.end),
      h("h3", {}, `From ${count(all, "record")}`, all > MOST_SOURCES && `, the first ${MOST_SOURCES}`),
      rows(page),
    ];
  });
}

export function gapList(gaps) {
  const line = (gap) =>
    h("li", {}, robot(gap.agent), h("time", {}, span(gap.start, gap.end)), capital(gap.reason));
  return h("ul", { class: "gaps" }, gaps.map(line));
}
