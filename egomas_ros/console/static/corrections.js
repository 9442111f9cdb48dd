// The Corrections view: every record that was rewritten or marked wrong, with its original.

import { get, newest } from "./api.js";
import { open, tag } from "./cards.js";
import { moment } from "./clock.js";
import { original, withdrawn } from "./correcting.js";
import { capital, fill, h, renew } from "./dom.js";
import { robot } from "./state.js";
import { addView } from "./views.js";

const PAGE = 50;

const panel = h("div", { class: "panel", id: "corrections" });
let pages = 1;

function row(made) {
  const rewritten = [
    h("p", { class: "words", dir: "auto" }, made.speaker && h("b", {}, `${made.speaker}: `), made.text),
    original(made.changed, made.original),
  ];
  return h(
    "button",
    { class: "row", type: "button", "data-key": made.id, onclick: () => open(made.id) },
    h("time", {}, moment(made.start)),
    robot(made.agent),
    h("div", { class: "told" }, made.text ? rewritten : withdrawn(made), h("div", { class: "facts" }, tag(made.place))),
  );
}

const load = newest(
  async (signal) => {
    const offsets = Array.from({ length: pages }, (_, page) => page * PAGE);
    const found = await Promise.all(offsets.map((offset) => get("corrections", { limit: PAGE, offset }, signal)));
    const listed = found.flatMap((page) => page.corrections);
    const more = () => {
      pages += 1;
      load();
    };
    renew(
      panel,
      h("h2", {}, "Corrections"),
      !listed.length && h("p", { class: "quiet" }, "None. Open a record to rewrite it or mark it wrong."),
      listed.map(row),
      found.at(-1).more && h("button", { type: "button", onclick: more }, "Show more"),
    );
  },
  (message) => fill(panel, h("p", { class: "problem" }, capital(message))),
);

addView("corrections", "Corrections", {
  show: () => load(),
  clear() {
    load.stop();
    fill(panel);
  },
}).append(panel);
