// The views: their tabs, their addresses, and how they follow the memory.

import { address, onTravel, pushAddress, readAddress, replaceAddress } from "./address.js";
import { closeDialog, reopenDialog, reviseDialog } from "./dialog.js";
import { $, fill, h, hideTip } from "./dom.js";
import { state } from "./state.js";

const views = new Map();
let current = "";

/** Add a view with its tab, and give its section, which is made unless the page has one.

Of its hooks, only `show` is needed. None is called before the team is known.
  show(parameters)  It comes on show, or its address was changed. They are a URLSearchParams.
  parameters()      Gives what its address should hold now. Call `keepAddress` when that changes.
  follow()          Each time that the team is read, while it is on show.
  revise()          Records were forgotten, expired or corrected while it is on show. Default: `show`.
  clear()           The same while it is hidden, or nobody is signed in: it must drop all that it
                    has from the memory. Default: its section is emptied.
  count()           Gives the number for its tab, or a promise of it, each time that the team is read.
*/
export function addView(name, title, hooks) {
  const badge = h("span", { class: "alarm", hidden: true });
  const tab = viewLink(name, null, title, badge);
  const section =
    document.querySelector(`[data-view="${name}"]`) ??
    document.querySelector("main").appendChild(h("section", { "data-view": name, hidden: true }));
  $("tabs").append(tab);
  const usual = { revise: () => hooks.show(readAddress()[1]), clear: () => fill(section) };
  views.set(name, { ...usual, ...hooks, tab, badge });
  return section;
}

const addressOf = (name) => address(name, views.get(name).parameters?.());

export const isOnShow = (name) => Boolean(state.team) && current === name;

export const keepAddress = () => replaceAddress(addressOf(current));

/** Add a step to the browser's history, for the view on show. */
export function addStep(parameters) {
  closeDialog();
  pushAddress(address(current, parameters));
}

function show(name, parameters) {
  current = name;
  hideTip();
  for (const [its, { tab }] of views) tab.setAttribute("aria-current", its === name && "page");
  for (const section of document.querySelectorAll("[data-view]")) {
    section.hidden = !state.team || !section.dataset.view.split(" ").includes(name);
  }
  if (state.team) views.get(name).show(parameters);
}

/** Go to a view, as it was left unless `parameters` are given. */
export function openView(name, parameters) {
  const hash = parameters ? address(name, parameters) : addressOf(name);
  closeDialog();
  pushAddress(hash);
  show(name, new URLSearchParams(hash.split("?")[1]));
}

/** Give a link that does what `openView` does. */
export function viewLink(name, parameters, ...children) {
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    openView(name, parameters);
    if (parameters) scrollTo(0, 0);
  };
  const href = address(name, parameters ?? {});
  return h("a", { href, "data-key": href, onclick }, children);
}

/** Show what the address names. */
export function showView() {
  const [name, parameters] = readAddress();
  show(views.has(name) ? name : "ask", parameters);
}

export const followView = () => views.get(current).follow?.();

export function showCounts() {
  views.forEach(async ({ count, badge }) => {
    // A count that cannot be read stays as it was: what waited still waits.
    const number = state.team && count ? await Promise.resolve(count()).catch(() => null) : 0;
    if (number !== null) fill(badge, number).hidden = number === 0;
  });
}

/** Rid the page of what the memory no longer holds, or of everything once nobody is signed in. */
export function reviseViews() {
  hideTip();
  for (const [name, view] of views) if (!isOnShow(name)) view.clear();
  reviseDialog();
  if (state.team) views.get(current).revise();
}

onTravel({ toView: showView, toDialog: reopenDialog, fromDialog: closeDialog });
