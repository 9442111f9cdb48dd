// The browser's history: the page's address, and a step of its own for an open dialog.

import { encode } from "./api.js";

const waiting = [];
let isGoingBack = false;
let inDialog = false;
let underDialog = ""; // The address of the step before the dialog's.

/** Going back takes a moment, and would undo whatever was written meanwhile. */
const soon = (step) => (isGoingBack ? waiting.push(step) : step());

/** Give the view's name and its parameters, as in #timeline?words=ladder. */
export function readAddress() {
  const [, name, query] = location.hash.match(/^#?([^?]*)\??(.*)$/);
  return [name, new URLSearchParams(query)];
}

export const address = (name, parameters) => `#${name}?${encode(parameters)}`.replace(/\?$/, "");

export function replaceAddress(hash) {
  soon(() => hash === location.hash || history.replaceState(history.state, "", hash));
}

export function pushAddress(hash) {
  soon(() => hash === location.hash || history.pushState(null, "", hash));
}

/** Add a step, so that Back closes the dialog and does not leave the page. */
export function enterDialog() {
  soon(() => {
    if (inDialog) return;
    [inDialog, underDialog] = [true, location.hash];
    history.pushState({ dialog: true }, "");
  });
}

export function leaveDialog() {
  soon(() => {
    if (!inDialog) return;
    isGoingBack = true;
    history.back();
  });
}

/** Call back when the operator goes Back or Forward, or enters another address. */
export function onTravel({ toView, toDialog, fromDialog }) {
  if (history.state?.dialog) history.replaceState(null, ""); // A reload has closed it.
  addEventListener("popstate", () => {
    const [wasInDialog, wasOurs] = [inDialog, isGoingBack];
    [inDialog, isGoingBack] = [Boolean(history.state?.dialog), false];
    if (wasOurs) return waiting.splice(0).forEach(soon);
    if (wasInDialog) fromDialog();
    if (!wasInDialog || location.hash !== underDialog) toView();
    if (inDialog) {
      underDialog = location.hash;
      toDialog();
    }
  });
}
