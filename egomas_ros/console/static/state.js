// What the views share: the team's overview, and the evidence of the answer on show.

import { ms } from "./clock.js";
import { h } from "./dom.js";

const COLOURS = 8;

// With a `problem`, the team could not be read, and is as it last was.
export const state = { team: null, problem: "", evidence: [] };

/** Sum up what a reload could change. A gap opens and grows with no new record. */
export function news() {
  const { change, observations, robots, now } = state.team;
  return JSON.stringify([change, observations, robots.map((r) => r.state), Math.floor(ms(now) / 15e3)]);
}

export function colour(agent) {
  const at = state.team.robots.findIndex((robot) => robot.name === agent);
  return at < 0 ? "var(--quiet)" : `var(--robot-${at % COLOURS})`;
}

export const robot = (name) => h("span", { class: "robot", "--colour": colour(name) }, name);
