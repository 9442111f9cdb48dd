// Tells whose records are missing, and when nobody was recording at all.

import { gapList } from "./cards.js";
import { ms, span } from "./clock.js";
import { openDialog } from "./dialog.js";
import { count, h } from "./dom.js";
import { state } from "./state.js";

const MOST_LISTED = 5;

/** Give the spans in which every robot has a gap. */
function unwatched(gaps) {
  const robots = state.team.robots.filter((one) => one.state !== "expected");
  const spans = gaps.map((gap) => ({ agent: gap.agent, start: ms(gap.start), end: ms(gap.end) }));
  const edges = [...new Set(spans.flatMap(({ start, end }) => [start, end]))].sort((a, b) => a - b);
  const found = [];
  edges.slice(1).forEach((end, at) => {
    const start = edges[at];
    const absent = new Set(spans.filter((gap) => gap.start <= start && end <= gap.end).map((gap) => gap.agent));
    const isAll = robots.length > 0 && robots.every(({ name }) => absent.has(name));
    if (!isAll && !absent.has("everyone")) return;
    if (found.at(-1)?.[1] === start) found.at(-1)[1] = end;
    else found.push([start, end]);
  });
  return found;
}

/** Give a warning if nobody was recording for a while. The longest spans are named. */
export function nobodyRecording(gaps) {
  const spans = unwatched(gaps).sort((a, b) => b[1] - b[0] - (a[1] - a[0]));
  const told = spans.slice(0, MOST_LISTED).sort((a, b) => a[0] - b[0]).map((one) => span(...one));
  if (spans.length > MOST_LISTED) told.push(`and ${count(spans.length - MOST_LISTED, "shorter span")}`);
  const lead = h("b", {}, "Nobody was recording, or the records are missing: ");
  return spans.length > 0 && h("p", { class: "notice nobody" }, lead, told.join("; "));
}

export const openGaps = (gaps) => openDialog(() => ["Missing records", gapList(gaps)]);

/** List the latest few, for one who cannot point at the hatching. */
export function gapSummary(gaps) {
  const all = () => h("button", { type: "button", "data-key": JSON.stringify(gaps), onclick: () => openGaps(gaps) }, `All ${gaps.length} gaps`);
  return gaps.length > 0 && [nobodyRecording(gaps), gapList(gaps.slice(-MOST_LISTED)), gaps.length > MOST_LISTED && all()];
}
