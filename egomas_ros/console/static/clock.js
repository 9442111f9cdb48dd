// Times are milliseconds here, and are always shown in the team's zone, not the browser's.

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const WEEKDAYS = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const STEPS = [
  ...[5, 10, 15, 30].map((n) => n * SECOND),
  ...[1, 2, 5, 10, 15, 30].map((n) => n * MINUTE),
  ...[1, 2, 3, 6, 12].map((n) => n * HOUR),
  ...[1, 2, 7, 14].map((n) => n * DAY),
];

let parts;

export function setZone(timeZone) {
  const fields = ["year", "month", "day", "hour", "minute", "second"].map((f) => [f, "numeric"]);
  parts = new Intl.DateTimeFormat("en", { timeZone, hourCycle: "h23", ...Object.fromEntries(fields) });
}

export const ms = (time) => (typeof time === "string" ? Date.parse(time) : time);
export const iso = (time) => new Date(time).toISOString();

/** Give a date whose UTC fields read as the team's wall clock does. */
function wall(time) {
  const at = Object.fromEntries(parts.formatToParts(ms(time)).map((p) => [p.type, p.value]));
  return new Date(Date.UTC(at.year, at.month - 1, at.day, at.hour, at.minute, at.second));
}

const offset = (time) => wall(time) - Math.floor(ms(time) / SECOND) * SECOND;

/** Undo `wall`: give the times at which the clock reads so. When it changes there are two, or none. */
function instants(shown) {
  const offsets = new Set([offset(shown - DAY), offset(shown + DAY)]);
  return [...offsets].map((ahead) => shown - ahead).filter((time) => time + offset(time) === shown);
}

/** A time that the clock skips is read as if it had not been put forward yet. */
const fromWall = (shown, latest = false) => instants(shown).at(latest ? -1 : 0) ?? shown - offset(shown - DAY);

/** Read an ISO time, on the team's clock unless it has a zone. Gives NaN for anything else. */
export function parse(text, { latest = false } = {}) {
  if (!/^\d{4}-\d\d-\d\d(T[\d:.]+)?$/.test(text)) return /^\d{4}-/.test(text) ? Date.parse(text) : NaN;
  const shown = Date.parse(text.includes("T") ? `${text}Z` : text);
  return shown >= -DAY ? fromWall(shown, latest) : NaN;
}

/** Give the start of a time's day, or of the day so many after it. */
export const midnight = (time, days = 0) => fromWall((Math.floor(wall(time) / DAY) + days) * DAY);

/** Give the offset from UTC, in the hour that the clock goes through twice. */
function whichOfTwo(time) {
  if (instants(+wall(time)).length < 2) return "";
  return ` ${offset(time) < 0 ? "-" : "+"}${iso(Math.abs(offset(time))).slice(11, 16)}`;
}

export const date = (time) => wall(time).toISOString().slice(0, 10);
export const local = (time) => wall(time).toISOString().slice(0, 16);
export const minute = (time) => wall(time).toISOString().slice(11, 16) + whichOfTwo(time);
export const second = (time) => wall(time).toISOString().slice(11, 19) + whichOfTwo(time);

export function day(time, withYear = false) {
  const at = wall(time);
  const text = `${WEEKDAYS[at.getUTCDay()]} ${at.getUTCDate()} ${MONTHS[at.getUTCMonth()]}`;
  return withYear ? `${text} ${at.getUTCFullYear()}` : text;
}

export const moment = (time) => `${day(time)}, ${second(time)}`;

export function span(since, until, withYear = false) {
  const clock = ms(until) - ms(since) < 5 * MINUTE ? second : minute;
  const from = `${day(since, withYear)}, ${clock(since)}`;
  if (ms(since) === ms(until)) return from;
  if (date(since) === date(until)) return `${from} – ${clock(until)}`;
  if (date(since) === date(ms(until) - 1)) return `${from} – 24:00`;
  return `${from} – ${day(until)}, ${clock(until)}`;
}

export function duration(length) {
  const units = [[2 * DAY, DAY, "days"], [2 * HOUR, HOUR, "h"], [MINUTE, MINUTE, "min"]];
  const [, unit, name] = units.find(([least]) => length >= least) ?? [0, SECOND, "s"];
  return `${Math.round(length / unit)} ${name}`;
}

function ticksEvery(step, since, until) {
  const change = Math.abs(offset(until) - offset(since));
  const found = [];
  for (let shown = Math.floor((wall(since) - change) / step) * step; shown <= +wall(until) + change; shown += step) {
    const midnight = shown % DAY === 0;
    const times = midnight ? [fromWall(shown), ...instants(shown).slice(1)] : instants(shown);
    for (const at of times.filter((time) => since <= time && time <= until)) {
      const isDay = midnight && at === times[0];
      found.push({ at, label: isDay ? day(at) : step < MINUTE ? second(at) : minute(at), midnight: isDay });
    }
  }
  return found.sort((a, b) => a.at - b.at).filter(({ at }, index) => at !== found[index - 1]?.at);
}

/** List at most `most` round times in a span, each with its label. Those with an offset need more room. */
export function ticks(since, until, most) {
  const among = (number) => ticksEvery(STEPS.find((size) => (until - since) / size <= number) ?? STEPS.at(-1), since, until);
  const found = among(most);
  return found.some(({ label }) => /[+-]/.test(label)) ? among(most * 0.75) : found;
}
