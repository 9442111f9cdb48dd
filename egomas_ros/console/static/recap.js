// The recap of a shift or a day, to read, print or save.

import { Refusal, get, newest } from "./api.js";
import { gapList, openEvent, tag, thumbnail } from "./cards.js";
import { DAY, HOUR, date, day, minute, moment, ms, span } from "./clock.js";
import { $, capital, count, fill, h, renew, table } from "./dom.js";
import { robot, state } from "./state.js";
import { addView, keepAddress } from "./views.js";

const MOST_GAPS = 30;

const FIELDS = ["day", "from", "hours"];

let dayIsChosen = false;
let dayIsTyped = false;
let hasFailed = false;

function said({ speaker, what, stress }) {
  const at = what.indexOf(stress);
  const words = stress ? [what.slice(0, at), h("strong", {}, stress), what.slice(at + stress.length)] : what;
  return speaker ? [h("b", {}, speaker), " said “", words, "”"] : words;
}

function highlight(event, pictured, clock = minute) {
  const picture = event.observation_ids.find((id) => pictured.includes(id));
  const onkeydown = ({ key }) => key === "Enter" && setTimeout(openEvent, 0, event);
  return h(
    "li",
    { class: (event.danger || event.watch) && "grave", tabindex: 0, onclick: () => openEvent(event), onkeydown },
    h("time", {}, clock(event.start)),
    h(
      "div",
      { class: "told" },
      event.watch && h("p", { class: "watch", dir: "auto" }, event.watch),
      h("p", { class: "words", dir: "auto" }, said(event)),
      h(
        "div",
        { class: "facts" },
        event.speaker && "heard by",
        event.agents.map(robot),
        tag(event.where),
        tag(event.model && `by ${event.model}`),
        event.watch && tag(event.acknowledged ? `acknowledged ${moment(event.acknowledged)}` : "not acknowledged"),
      ),
    ),
    picture && thumbnail(picture),
  );
}

function sheet(recap) {
  const { since, until, robots, gaps, alerts, unvisited } = recap;
  const oneDay = date(since) === date(ms(until) - 1);
  const clock = oneDay ? minute : moment;
  const heading = (part) => {
    if (oneDay) return span(part.since, part.until).split(", ")[1];
    return ms(part.until) - ms(part.since) > DAY - 2 * HOUR ? day(part.since) : span(part.since, part.until);
  };
  const section = (part) =>
    h(
      "section",
      {},
      h("h3", {}, heading(part), h("small", {}, count(part.events, "event"))),
      part.highlights.length
        ? h("ol", {}, part.highlights.map((event) => highlight(event, recap.pictured)))
        : h("p", { class: "quiet" }, "Nothing new."),
    );
  const placed = robots.some((one) => one.places.length);
  const share = (one) => [
    robot(one.agent),
    one.observations.toLocaleString("en"),
    clock(one.first),
    clock(one.last),
    ...(placed ? [one.places.join(", ") || "–"] : []),
  ];
  const totals = [count(robots.length, "robot"), count(recap.observations, "record"), count(recap.events, "event")];
  return [
    h("h1", {}, span(since, until, true)),
    h("p", { class: "quiet" }, `${totals.join(" · ")} · times in ${state.team.time_zone}`),
    alerts.length > 0 && [
      h("h2", {}, "Alerts"),
      h("ol", {}, alerts.map((alert) => highlight(alert, recap.pictured, clock))),
      recap.more_alerts && h("p", { class: "problem" }, "There were more alerts: choose a shorter span."),
    ],
    robots.length
      ? table(["Robot", "Records", "First", "Last", ...(placed ? ["Mostly in"] : [])], robots.map(share))
      : h("p", {}, "Nothing was recorded in this span."),
    recap.parts.length > 0 && [h("h2", {}, "What stood out"), recap.parts.map(section)],
    recap.untold > 0 &&
      h("p", { class: "problem" }, `Left out: at least ${count(recap.untold, "more record")}. Choose a shorter span.`),
    unvisited.length > 0 && [h("h2", {}, "Places that nobody visited"), h("p", { dir: "auto" }, unvisited.join(", "))],
    gaps.length > 0 && [h("h2", {}, "Missing records"), gapList(gaps.slice(-MOST_GAPS))],
    gaps.length > MOST_GAPS && h("p", { class: "quiet" }, `And ${gaps.length - MOST_GAPS} earlier spans.`),
  ];
}

/** `then` is called once the sheet is up to date. */
const load = newest(
  async (signal, then) => {
    if (!$("recap-form").checkValidity()) throw new Refusal("choose a day and a time", 400);
    // Times with no zone, which the console reads on the team's clock.
    const start = Date.parse(`${$("recap-day").value}T${$("recap-from").value}Z`);
    const [since, until] = [start, start + $("recap-hours").value * HOUR].map((time) =>
      new Date(time).toISOString().slice(0, 16),
    );
    renew($("recap-sheet"), sheet(await get("recap", { since, until }, signal)));
    hasFailed = false;
    await then?.();
  },
  (message) => {
    hasFailed = true;
    renew($("recap-sheet"), h("p", { class: "problem" }, capital(message)));
  },
);

/** The last moment that there can be records of. */
const present = () => ms(state.team.last ?? state.team.now) - 1;

const dayBefore = (day) => new Date(Date.parse(day) - DAY).toISOString().slice(0, 10);

function choose() {
  dayIsChosen = true;
  keepAddress();
  load();
}

function show(parameters) {
  $("recap-form").reset();
  dayIsChosen = dayIsTyped = parameters.has("day");
  $("recap-day").value = date(present());
  for (const name of FIELDS) if (parameters.has(name)) $(`recap-${name}`).value = parameters.get(name);
  load();
}

async function embed(image) {
  const reader = new FileReader();
  const response = await fetch(image.src).catch(() => null);
  if (!response?.ok) return image.remove();
  reader.readAsDataURL(await response.blob());
  await new Promise((resolve) => (reader.onloadend = resolve));
  image.src = reader.result;
}

/** Download the sheet as one HTML file that needs nothing else. */
async function save() {
  const copy = $("recap-sheet").cloneNode(true);
  await Promise.all([...copy.querySelectorAll("img")].map(embed));
  const rules = [...document.styleSheets].flatMap((s) => [...s.cssRules].map((rule) => rule.cssText));
  const name = `recap-${$("recap-day").value}-${$("recap-from").value.replace(":", "")}`;
  const head = [
    h("meta", { charset: "utf-8" }),
    h("meta", { name: "viewport", content: "width=device-width, initial-scale=1" }),
    h("title", {}, name),
    h("style", {}, rules.join("\n")),
  ];
  const page = h("html", { lang: "en" }, h("head", {}, head), h("body", {}, h("main", {}, copy)));
  const href = URL.createObjectURL(new Blob(["<!doctype html>", page.outerHTML], { type: "text/html" }));
  h("a", { href, download: `${name}.html` }).click();
  setTimeout(URL.revokeObjectURL, 60_000, href);
}

$("recap-form").onsubmit = (event) => event.preventDefault();
$("recap-form").onchange = ({ target }) => {
  dayIsTyped ||= target.id === "recap-day";
  // A shift that starts at 22:00 is the last one, and not the one to come.
  const today = date(present());
  if (!dayIsTyped) $("recap-day").value = $("recap-from").value > minute(present()) ? dayBefore(today) : today;
  choose();
};
// The same hours as a question's.
$("recap-night").onclick = () => {
  const night = { day: dayBefore(date(ms(state.team.now) - 1)), from: "18:00", hours: "13" };
  for (const name of FIELDS) $(`recap-${name}`).value = night[name];
  dayIsTyped = true;
  choose();
};
// Both read the recap again first, so that what was forgotten a moment ago goes into no new file.
$("print").onclick = () => load(async () => {
  await Promise.allSettled([...$("recap-sheet").querySelectorAll("img")].map((image) => image.decode()));
  print();
});
$("save").onclick = () => load(save);

addView("recap", "Recap", {
  show,
  parameters: () => (dayIsChosen ? Object.fromEntries(FIELDS.map((name) => [name, $(`recap-${name}`).value])) : {}),
  follow: () => hasFailed && load(),
  revise: () => load(),
  clear() {
    load.stop();
    fill($("recap-sheet"));
  },
});
