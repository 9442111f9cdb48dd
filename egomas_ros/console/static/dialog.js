// The one dialog. Back closes it, and what it shows follows the memory.

import { enterDialog, leaveDialog } from "./address.js";
import { newest } from "./api.js";
import { $, capital, fill, h, hideTip, renew } from "./dom.js";
import { state } from "./state.js";

const DOUBLE_CLICK = { time: 600, distance: 24 }; // Milliseconds and pixels.

const dialog = $("detail");
const body = dialog.appendChild(h("div"));
let describe = null;
let shown = null; // The `describe` that is on show.
let lastClick = null;
let opener = null; // The click that opened it.

function show(heading, ...content) {
  const close = h("button", { type: "button", onclick: closeDialog }, "Close");
  const isOther = shown !== describe;
  shown = describe;
  (isOther ? fill : renew)(body, h("div", { class: "tools" }, h("h2", {}, heading), close), content);
  hideTip();
  if (dialog.open) return isOther && close.focus();
  dialog.showModal();
  enterDialog();
}

const load = newest(
  async (signal) => show(...(await describe(signal))),
  (message) => show("Details", h("p", { class: "problem" }, capital(message))),
);

/** `given(signal)` gives a heading and the content. It is called again when the memory is revised. */
export function openDialog(given) {
  [describe, opener] = [given, lastClick];
  return load();
}

export const reopenDialog = () => (describe && state.team ? load() : leaveDialog());

export function closeDialog() {
  load.stop();
  dialog.close();
  fill(body);
  leaveDialog();
}

export function reviseDialog() {
  if (!state.team) closeDialog();
  else if (dialog.open) load();
}

/** The second half of a double click lands on the dialog, or beside it, and must do nothing. */
function ignoreRepeat(event) {
  const apart = opener && Math.hypot(event.clientX - opener.clientX, event.clientY - opener.clientY);
  const isRepeat = opener && event.timeStamp - opener.timeStamp < DOUBLE_CLICK.time;
  if (!isRepeat || !event.detail || apart > DOUBLE_CLICK.distance) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

addEventListener("click", (event) => (lastClick = event), true);
for (const name of ["mousedown", "click"]) dialog.addEventListener(name, ignoreRepeat, true);
dialog.addEventListener("click", ({ target }) => target === dialog && closeDialog());
dialog.addEventListener("cancel", closeDialog);
dialog.addEventListener("close", () => !dialog.open && body.firstChild && closeDialog());
