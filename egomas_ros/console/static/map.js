// Draws where the robots were, with the team's areas and the answer's evidence.

import { get, newest, restAfter } from "./api.js";
import { open } from "./cards.js";
import { moment } from "./clock.js";
import { $, capital, count, fill, h, hideTip, renew, svg, tip } from "./dom.js";
import { steer } from "./gestures.js";
import { areaLabels } from "./labels.js";
import { pin } from "./lanes.js";
import { query } from "./selection.js";
import { colour, state } from "./state.js";

const MARGIN = 24;
const HEIGHT = 290;
const CLOSEST = 400; // Pixels to the metre.
const PAUSE = 150; // Milliseconds of rest before a moving map is loaded.
const FONT = "400 10.5px";

const canvas = $("map-canvas");
let maps = [];
let chosen = { key: "", evidence: null }; // A choice of frame lasts until the next answer.
let zoomed = null; // The map's `key`, the `x` and `y` at the middle, and the `scale`.
let closer = null; // The map again, with the points of the zoomed part alone.
let restUntil = 0;
let revision; // Of the memory, when the maps were read.
let timer;

function current() {
  const holds = (map) => map.points.some((point) => point.id === state.evidence[0]?.id);
  const isChosen = (map) => map.key === chosen.key && chosen.evidence === state.evidence[0]?.id;
  return maps.find(isChosen) ?? maps.find(holds) ?? maps[0];
}

function title(map) {
  if (!map.agent) return map.frame_id;
  const hasRuns = maps.some((other) => other !== map && other.agent === map.agent);
  return `${map.frame_id} of ${map.agent}${hasRuns ? `, ${moment(map.points[0].start)}` : ""}`;
}

function whole(map) {
  const all = [...map.points.map((p) => [p.x, p.y]), ...map.areas.flatMap((a) => a.corners)];
  const [xs, ys] = [0, 1].map((axis) => {
    const [low, high] = [Math.min, Math.max].map((pick) => all.reduce((best, p) => pick(best, p[axis]), all[0][axis]));
    return { middle: (low + high) / 2, size: Math.max(high - low, 2) };
  });
  const scale = Math.min((canvas.clientWidth - MARGIN) / xs.size, (HEIGHT - 2 * MARGIN) / ys.size);
  return { key: map.key, x: xs.middle, y: ys.middle, scale };
}

const sight = () => zoomed ?? whole(current());

function ruler(scale) {
  const power = 10 ** Math.floor(Math.log10(90 / scale));
  const metres = power * [5, 2, 1].find((n) => n === 1 || n * power * scale <= 90);
  return [
    svg("path", { class: "ruler", d: `M1 ${HEIGHT - 9}v4h${metres * scale}v-4` }),
    svg("text", { class: "tick", x: metres * scale + 7, y: HEIGHT - 3 }, `${+metres.toPrecision(1)} m`),
  ];
}

function drawing(map) {
  const [width, view] = [canvas.clientWidth, sight()];
  const place = (x, y) => [width / 2 + (x - view.x) * view.scale, HEIGHT / 2 - (y - view.y) * view.scale];
  const areas = map.areas.map(({ name, corners }) => ({ name, corners: corners.map((corner) => place(...corner)) }));
  const outline = ({ name, corners }) => svg("polygon", { class: "area", points: corners.join(" "), ...tip(() => [name]) });
  const label = ({ text, x, y, isUpright }) =>
    svg("text", { class: "area-name", x, y, transform: isUpright && `rotate(-90 ${x} ${y})` }, text);
  const dot = (point) => {
    const [cx, cy] = place(point.x, point.y);
    if (cx < 0 || cy < 0 || cx > width || cy > HEIGHT) return null;
    const about = { onclick: () => open(point.id), ...tip(() => [point.agent, moment(point.start)]) };
    return svg("circle", { class: "spot opens", cx, cy, r: 3, "--colour": colour(point.agent), ...about });
  };
  const cited = state.evidence.map((seen, at) => {
    const point = map.points.find(({ id }) => id === seen.id);
    return point && pin(...place(point.x, point.y), seen, at + 1);
  });
  const shapes = [areas.map(outline), (closer ?? map).points.map(dot), areaLabels(areas, [width, HEIGHT], FONT).map(label)];
  return svg("svg", { width, height: HEIGHT }, shapes, ruler(view.scale), cited.reverse());
}

function note({ points, total }) {
  const where = closer ? " in this part" : "";
  if (points.length >= total) return `${count(total, "position")}${where}`;
  return `Showing ${points.length.toLocaleString("en")} of ${count(total, "position")}${where}. Zoom in for more.`;
}

/** Show the chosen frame's map, or else the one with the best evidence, or hide the panel. */
function drawMap() {
  const map = current();
  $("map").hidden = !map;
  if (zoomed?.key !== map?.key) zoomed = closer = null;
  if (!map) return ["map-canvas", "frames", "map-note"].forEach((id) => fill($(id)));
  if (!canvas.clientWidth) return;
  renew($("frames"), maps.map((one) => h("option", { value: one.key }, title(one))));
  Object.assign($("frames"), { value: map.key, hidden: maps.length === 1 });
  // A select cuts a long name short, so it is written out here.
  renew($("map-note"), `Frame ${title(map)} · ${note(closer ?? map)}`);
  canvas.classList.toggle("zoomed", Boolean(zoomed));
  hideTip();
  fill(canvas, drawing(map));
}

export function clearMap() {
  loadMap.stop();
  loadCloser.stop();
  maps = [];
  drawMap();
}

function complain(message) {
  [restUntil, closer] = [0, null];
  fill(canvas);
  fill($("map-note"), capital(message));
}

const loadCloser = newest(async (signal) => {
  const map = current();
  if (!zoomed || map.points.length >= map.total) closer = null;
  else {
    const { key, x, y, scale } = zoomed;
    const [dx, dy] = [canvas.clientWidth / 2 / scale, HEIGHT / 2 / scale];
    const [found] = await get("map", { ...query(), key, box: [x - dx, y - dy, x + dx, y + dy] }, signal);
    closer = found ?? { points: [], total: 0 };
  }
  drawMap();
}, complain);

export const loadMap = newest(async (signal) => {
  const [began, id] = [performance.now(), state.evidence.map((seen) => seen.id)];
  [restUntil, revision] = [Infinity, state.team.revision];
  maps = await get("map", { ...query(), id }, signal);
  if (zoomed?.key !== current()?.key) zoomed = null;
  await loadCloser();
  restUntil = restAfter(began);
}, complain);

/** Read it again, unless it is so large that it has to rest. */
export const followMap = () => (performance.now() >= restUntil || revision !== state.team.revision ? loadMap() : drawMap());

function look(view) {
  loadCloser.stop();
  zoomed = view;
  if (!view) closer = null;
  drawMap();
  clearTimeout(timer);
  timer = setTimeout(loadCloser, PAUSE);
}

function zoom(factor, across, down) {
  const [view, least] = [sight(), whole(current()).scale];
  const scale = Math.min(view.scale / factor, CLOSEST);
  const shift = (pixels) => pixels / view.scale - pixels / scale;
  const [x, y] = [view.x + shift(across - canvas.clientWidth / 2), view.y - shift(down - HEIGHT / 2)];
  look(scale > least * 1.001 ? { ...view, x, y, scale } : null);
}

const middle = () => [canvas.clientWidth / 2, HEIGHT / 2];
const move = (across, down) =>
  zoomed && look({ ...zoomed, x: zoomed.x + across / zoomed.scale, y: zoomed.y - down / zoomed.scale });

steer(canvas, { move, zoom, middle, click: 0.5, isFlat: true });
$("zoom-in").onclick = () => zoom(0.5, ...middle());
$("zoom-out").onclick = () => zoom(2, ...middle());
$("whole-map").onclick = () => look(null);
$("frames").onchange = ({ target }) => {
  chosen = { key: target.value, evidence: state.evidence[0]?.id };
  drawMap();
};
