// What the views share: the team's overview, and the evidence of the answer on show.

import { h } from "./dom.js";

const COLOURS = 8;

// With a `problem`, the team could not be read, and is as it last was.
export const state = { team: null, problem: "", evidence: [] };

export function colour(agent) {
  const at = state.team.robots.findIndex((robot) => robot.name === agent);
  return at < 0 ? "var(--quiet)" : `var(--robot-${at % COLOURS})`;
}

export const robot = (name) => h("span", { class: "robot", "--colour": colour(name) }, name);
