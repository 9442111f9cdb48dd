// What a card shows of a correction, and the buttons that make or undo one.

import { call, get } from "./api.js";
import { moment } from "./clock.js";
import { capital, fill, h } from "./dom.js";
import { viewLink } from "./views.js";

const LONGEST_TEXT = 20_000;

/** Give the correction in force of a record, if it has one. */
export const correctionOf = async (id, signal) => (await get("corrections", { id }, signal)).corrections[0];

export const original = (changed, text) =>
  changed && h("p", { class: "original", dir: "auto" }, `Rewritten ${moment(changed)}. It said: `, h("s", {}, text));

/** Give the words of a record that is marked wrong. */
export const withdrawn = (made) => [
  h("p", { class: "words", dir: "auto" }, h("s", {}, made.speaker && `${made.speaker}: `, made.original)),
  h("p", { class: "original" }, `Marked wrong ${moment(made.changed)}. No answer rests on it.`),
];

/** `text` is what the record says now, and `made` its correction, if it has one. */
export function controls(id, text, made) {
  const box = h("div", { class: "correcting", "data-key": `${id} ${made?.changed} ${made?.state} ${text}` });
  const problem = h("p", { class: "problem", role: "alert" });
  const button = (label, onclick) => h("button", { type: "button", onclick }, label);
  const show = (...content) => fill(box, content, fill(problem));

  async function send(order) {
    const headers = { "Content-Type": "application/json" };
    box.inert = true;
    try {
      await call("corrections", {}, { method: "POST", headers, body: JSON.stringify({ id, ...order }) });
      offer();
      dispatchEvent(new Event("changed"));
    } catch (error) {
      fill(problem, `${capital(error.message)}.`);
    }
    box.inert = false;
  }

  function edit() {
    const field = h("textarea", { rows: 3, required: true, maxlength: LONGEST_TEXT, dir: "auto" }, text);
    const onsubmit = (event) => {
      event.preventDefault();
      send({ text: field.value });
    };
    const save = h("button", { class: "primary" }, "Save correction");
    const tools = h("div", { class: "tools" }, save, button("Cancel", () => offer().querySelector("button").focus()));
    show(h("form", { onsubmit }, h("label", {}, "What it should say", field), tools));
    field.focus();
  }

  const offer = () =>
    show(
      h(
        "div",
        { class: "tools" },
        button("Rewrite", edit),
        made?.state !== "wrong" && button("Mark wrong", () => send({ wrong: true })),
        made && button("Undo correction", () => send({ undo: true })),
        viewLink("corrections", {}, "All corrections"),
      ),
    );
  return offer();
}
