// Draws the timeline. The data may be of another span than the view, while the view is moving.

import { open, openEvent } from "./cards.js";
import { moment, ms, span, ticks } from "./clock.js";
import { capital, clip, count, svg, tip } from "./dom.js";
import { openGaps } from "./gaps.js";
import { fitted, textWidth, toldApart } from "./labels.js";
import { colour, state } from "./state.js";

const AXIS = 24;
const PIN = 10;

const NAME_FONT = "600 13px";
const NAME_ABOVE = 14; // The height of a name that stands above its lane.

/** Give the width of the lanes' names, for a timeline of some width. Long ones stand above, and take none. */
export function gutter(width) {
  const wanted = Math.max(width < 520 ? 68 : 104, ...state.team.robots.map(({ name }) => textWidth(name, NAME_FONT) + 10));
  return wanted <= Math.max(width / 4, 68) ? Math.ceil(wanted) : 0;
}

function axis({ x, left, width, height, view }) {
  return ticks(view.since, view.until, (width - left) / 76).map(({ at, label, midnight }) => [
    svg("line", { class: midnight ? "grid midnight" : "grid", x1: x(at), x2: x(at), y1: 4, y2: height }),
    x(at) < width - label.length * (midnight ? 7.6 : 6.5) - 5 &&
      svg("text", { class: midnight ? "tick midnight" : "tick", x: x(at) + 5, y: 14 }, label),
  ]);
}

/** Give a rectangle's sides for a span, cut to what can be seen. */
function across({ x, width }, start, end, least) {
  const from = Math.max(x(ms(start)), 0);
  return { x: from, width: Math.max(Math.min(x(ms(end)), width + 9) - from, least) };
}

function bars(frame, data, lane, middle, most) {
  const since = ms(data.since);
  const step = (ms(data.until) - since) / lane.counts.length;
  return lane.counts.map((records, at) => {
    if (!records) return null;
    const [start, end] = [since + at * step, since + (at + 1) * step];
    const height = 5 + (frame.lane - 17) * Math.sqrt(records / most);
    const sides = across(frame, start, end, 2);
    sides.width -= 1;
    const about = tip(() => [`${lane.agent} · ${count(records, "record")}`, span(start, end)]);
    return svg("rect", { class: "bin", ...sides, y: middle - height / 2, height, ...about });
  });
}

function marks(frame, lane, middle) {
  const isSpeech = (mark) => mark.kind === "speech";
  // Speech runs beside the captions, so where there are both it gets a strip below them.
  const strip = lane.marks.some(isSpeech) && !lane.marks.every(isSpeech) ? 6 : 0;
  const [top, full] = [middle - frame.lane / 2 + 6, frame.lane - 12];
  const length = (mark) => ms(mark.end) - ms(mark.start);
  const longestFirst = [...lane.marks].sort((a, b) => length(b) - length(a));
  return longestFirst.map((mark) => {
    const sides = across(frame, mark.start, mark.end, 5);
    const inStrip = strip > 0 && isSpeech(mark);
    const [y, height] = inStrip ? [top + full - strip + 1, strip] : [top, full - strip];
    const about = tip(() => [`${lane.agent} · ${moment(mark.start)}`, mark.text]);
    const x = Math.max(sides.x, frame.left) + 14;
    const width = Math.min(sides.x + sides.width, frame.width) - x - 4;
    const told = width > 44 && !inStrip && mark.kind !== "summary";
    const words = () => svg("text", { y: height / 2 + 4 }, clip(mark.text, width / 6));
    return svg(
      "g",
      { class: `mark opens ${mark.kind} ${told ? "told" : ""}`, onclick: () => open(mark.id), ...about },
      svg("rect", { ...sides, y, height, rx: 3 }),
      told && svg("svg", { x, y, width, height }, words()), // This cuts off what is still too wide.
    );
  });
}

function gap(frame, missing, middle) {
  const height = frame.lane - 12;
  const about = tip(() => [`Missing · ${span(missing.start, missing.end)}`, capital(missing.reason)]);
  const sides = across(frame, missing.start, missing.end, 2);
  const x = Math.max(sides.x, frame.left) + 8;
  const room = Math.min(sides.x + sides.width, frame.width) - x - 6;
  const reason = () => fitted(capital(missing.reason), room, "400 11.5px");
  const onclick = () => openGaps([missing]);
  return [
    svg("rect", { class: "gap opens", ...sides, y: middle - height / 2, height, rx: 3, onclick, ...about }),
    room > 60 && svg("text", { class: "gap-reason", x, y: middle + 4 }, reason()),
  ];
}

function event(frame, happening, middles) {
  const x = Math.max(frame.x(ms(happening.start)), frame.left + 6);
  const top = AXIS + frame.lane / 2;
  const ys = happening.agents.filter((a) => middles.has(a)).map((a) => middles.get(a));
  const about = tip(() => [`${happening.agents.join(", ")} · ${moment(happening.start)}`, clip(happening.what, 200)]);
  return svg(
    "g",
    { class: ys.length > 1 ? "event shared" : "event" },
    ys.length > 0 && svg("line", { x1: x, x2: x, y1: top, y2: Math.max(...ys) }),
    ys.map((cy) => svg("circle", { cx: x, cy, r: 2.5 })),
    svg(
      "g",
      { class: "opens", onclick: () => openEvent(happening), ...about },
      svg("rect", { x: x - 8, y: AXIS, width: 16, height: frame.lane, fill: "transparent" }),
      svg("path", { d: `M${x} ${top - 5.5}l5.5 5.5-5.5 5.5-5.5-5.5z` }),
    ),
  );
}

export function pin(x, y, seen, number) {
  const about = tip(() => [`${seen.agent} · ${moment(seen.start)}`, seen.text]);
  return svg(
    "g",
    { class: "pin opens", onclick: () => open(seen.id, seen), ...about },
    svg("circle", { cx: x, cy: y, r: PIN }),
    svg("text", { x, y: y + 4 }, String(number)),
  );
}

/** Pins that would cover each other stand side by side. */
function pins({ x, left, width, view }, middles) {
  const taken = new Map();
  const numbered = state.evidence.map((seen, at) => [seen, at + 1]);
  return numbered.sort(([a], [b]) => ms(a.start) - ms(b.start)).map(([seen, number]) => {
    const inView = ms(seen.end) >= view.since && ms(seen.start) <= view.until;
    if (!inView || !middles.has(seen.agent)) return null;
    const free = taken.get(seen.agent) ?? left + PIN + 1;
    const at = Math.max(Math.min(x(ms(seen.start)), width - PIN - 1), free);
    taken.set(seen.agent, at + 1.6 * PIN);
    return pin(at, middles.get(seen.agent), seen, number);
  });
}

function definitions({ left, width, height }) {
  const hatch = { id: "hatch", width: 6, height: 6, patternUnits: "userSpaceOnUse" };
  return svg(
    "defs",
    {},
    svg("clipPath", { id: "plot" }, svg("rect", { x: left, width: width - left, height })),
    svg("pattern", { ...hatch, patternTransform: "rotate(45)" }, svg("rect", { width: 2, height: 6 })),
  );
}

export function drawLanes(data, view, width) {
  const left = gutter(width);
  const lane = data.lanes.length > 12 ? 26 : 36;
  const pitch = lane + (left ? 0 : NAME_ABOVE);
  const height = AXIS + lane + pitch * data.lanes.length;
  const x = (time) => left + ((time - view.since) / (view.until - view.since)) * (width - left);
  const frame = { x, left, width, height, lane, view };
  const middles = new Map(data.lanes.map(({ agent }, at) => [agent, AXIS + lane / 2 + pitch * (at + 1)]));
  const most = Math.max(1, ...data.lanes.map(({ counts }) => Math.max(...counts)));
  const name = (text, y, style) => {
    const shown = toldApart(text, [...middles.keys()], (left || width) - 4, NAME_FONT);
    return svg("text", { class: style, x: 0, y: left ? y + 4 : y - lane / 2 + 1, ...tip(() => [text]) }, shown);
  };
  const row = (records) => {
    const y = middles.get(records.agent);
    const missing = data.gaps.filter((g) => g.agent === records.agent || g.agent === "everyone");
    return svg(
      "g",
      { class: "lane", "--colour": colour(records.agent) },
      svg("line", { class: "rail", x1: left, x2: width, y1: y, y2: y }),
      missing.map((one) => gap(frame, one, y)),
      records.marks.length ? marks(frame, records, y) : bars(frame, data, records, y, most),
    );
  };
  const current = data.events.filter((happening) => ms(happening.end) >= view.since);
  return svg(
    "svg",
    { width, height },
    definitions(frame),
    left > 0 && name("Events", AXIS + lane / 2, "name events"),
    svg(
      "g",
      { "clip-path": "url(#plot)" },
      axis(frame),
      data.lanes.map(row),
      current.map((happening) => event(frame, happening, middles)),
      pins(frame, middles),
    ),
    [...middles].map(([agent, y]) => name(agent, y, "name")),
  );
}
