// Fits names into the room that a drawing has for them. All lengths are in pixels.

import { clip } from "./dom.js";

const LINE = 14; // The height of an area's name, with a little air.
const MOST_ROWS = 40; // That are tried in one area.
const FEWEST_LETTERS = 4;

const ruler = document.createElement("canvas").getContext("2d");

/** `font` is a weight and a size, as in "600 13px". */
export function textWidth(text, font) {
  ruler.font = `${font} ${getComputedStyle(document.body).fontFamily}`;
  return ruler.measureText(text).width;
}

/** Shorten a text to a width. `cut` gives it in so many letters. */
export function fitted(text, width, font, cut = (letters) => clip(text, letters)) {
  let letters = Math.min(text.length, Math.ceil(width / 3));
  while (letters > 1 && textWidth(cut(letters), font) > width) letters -= Math.ceil(letters / 20);
  return cut(Math.max(letters, 1));
}

/** Shorten a name so that it still differs from the others. */
export function toldApart(name, others, width, font) {
  const alike = (other) => [...name].findIndex((letter, at) => letter !== [...other][at]);
  const differs = Math.max(0, ...others.map(alike));
  return fitted(name, width, font, (letters) => {
    if (name.length <= letters || differs < letters - 4) return clip(name, letters);
    const from = Math.min(differs - Math.floor(letters / 3), name.length - Math.floor(letters * 0.7));
    return clip(`${name.slice(0, letters / 4)}…${name.slice(from)}`, letters);
  });
}

/** Give the stretches of a level line that lie in a polygon. */
function crossings(corners, y) {
  const xs = corners.flatMap(([x1, y1], at) => {
    const [x2, y2] = corners.at(at - 1);
    return y1 > y === y2 > y ? [] : [x1 + ((y - y1) * (x2 - x1)) / (y2 - y1)];
  });
  xs.sort((a, b) => a - b);
  return xs.flatMap((x, at) => (at % 2 ? [[xs[at - 1], x]] : []));
}

const common = (some, others) =>
  some.flatMap(([a, b]) => others.map(([c, d]) => [Math.max(a, c), Math.min(b, d)])).filter(([a, b]) => a < b);

const without = (some, [from, to]) => common(some, [[-Infinity, from], [to, Infinity]]);

/** Find the highest line of text in a polygon that has the `wanted` width, or else the widest. */
function bestLine(corners, wanted, [width, height], taken) {
  const ys = corners.map(([, y]) => y);
  const [top, bottom] = [Math.max(Math.min(...ys), 0), Math.min(Math.max(...ys), height) - LINE];
  let best = { room: 0 };
  for (let y = top + Math.min(2, (bottom - top) / 2); top < y && y < bottom; y += Math.max((bottom - top) / MOST_ROWS, 2)) {
    const levels = [y, y + LINE, ...ys.filter((level) => y < level && level < y + LINE).flatMap((level) => [level - 0.01, level + 0.01])];
    let free = levels.reduce((left, level) => common(left, crossings(corners, level)), [[0, width]]);
    for (const [from, to] of taken) if (from[1] < y + LINE && y < to[1]) free = without(free, [from[0], to[0]]);
    for (const [from, to] of free) {
      if (to - from - 4 > best.room) best = { room: to - from - 4, x: (from + to) / 2, y: y + LINE / 2 };
    }
    if (best.room >= wanted) break;
  }
  return best;
}

const turned = ([x, y]) => [y, x];

function box(corners) {
  const [xs, ys] = [0, 1].map((axis) => corners.map((corner) => corner[axis]));
  return [[Math.min(...xs), Math.min(...ys)], [Math.max(...xs), Math.max(...ys)]];
}

/** Put each area's name inside the part of it that can be seen, and clear of the areas within it.

In a narrow area it stands upright, or is cut. One that has no room even then gets none.
*/
export function areaLabels(areas, size, font) {
  const boxed = areas.map((area) => ({ ...area, box: box(area.corners) }));
  const extent = ({ box: [from, to] }) => (to[0] - from[0]) * (to[1] - from[1]);
  const holds = ([a, b], [c, d]) => [0, 1].every((axis) => a[axis] <= c[axis] && d[axis] <= b[axis]);
  const written = [];
  return boxed.sort((a, b) => extent(a) - extent(b)).flatMap(({ name, corners, box: own }, at) => {
    const wanted = textWidth(name, font);
    const within = boxed.slice(0, at).map((area) => area.box).filter((other) => holds(own, other));
    const lines = [[...written, ...within], written].flatMap((taken) => [
      () => bestLine(corners, wanted, size, taken),
      () => {
        const { room, x, y } = bestLine(corners.map(turned), wanted, turned(size), taken.map((one) => one.map(turned)));
        return { room, x: y, y: x, isUpright: true };
      },
    ]);
    const line = lines.reduce((best, find) => (best.room >= wanted ? best : [best, find()].sort((a, b) => b.room - a.room)[0]), { room: 0 });
    const text = fitted(name, line.room, font);
    if (line.room < wanted && text.length < FEWEST_LETTERS) return [];
    const half = [Math.min(wanted, line.room) / 2, LINE / 2];
    const [dx, dy] = line.isUpright ? turned(half) : half;
    written.push([[line.x - dx, line.y - dy], [line.x + dx, line.y + dy]]);
    return [{ ...line, text }];
  });
}
