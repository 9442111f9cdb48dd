// Builds elements. Strings only ever become text nodes, so a caption cannot become markup.

export const $ = (id) => document.getElementById(id);

/** Replace an element's children, leaving out those that are false, null or empty. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

const FOCUSABLE = "a, button, input, select, summary, [tabindex]";

const identity = (element) => element.dataset.key ?? element.tagName + element.textContent;

/** Fill an element anew, but leave alone the children that look the same, and keep the focus.

A child that stays keeps its old handlers, so give it a `data-key` if its looks do not identify it.
*/
export function renew(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement;
  const spare = [...element.childNodes];
  const wanted = [...fill(h("div"), children).childNodes].map((node) => {
    const at = spare.findIndex((old) => old.isEqualNode(node));
    return at < 0 ? node : spare.splice(at, 1)[0];
  });
  for (const node of spare) node.remove();
  let next = element.firstChild;
  for (const node of wanted) {
    if (node === next) next = next.nextSibling;
    else element.insertBefore(node, next);
  }
  if (focused && focused !== document.activeElement) {
    const same = [...element.querySelectorAll(FOCUSABLE)].find((one) => identity(one) === identity(focused));
    same?.focus({ preventScroll: true });
  }
  return element;
}

function build(element, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) {
    if (value === false || value == null) continue;
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key.startsWith("--")) element.style.setProperty(key, value);
    else element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, children);
}

export const h = (tag, attributes = {}, ...children) =>
  build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const count = (number, noun) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const clip = (text, length) =>
  text.length > length ? `${text.slice(0, length - 1)}…` : text;

/** Give a table whose cells carry their heading, which a narrow screen shows beside them. */
export function table(headings, rows) {
  const cell = (content, at) => h("td", { "data-heading": headings[at] }, h("div", {}, content));
  return h(
    "table",
    {},
    h("thead", {}, h("tr", {}, headings.map((heading) => h("th", { scope: "col" }, heading)))),
    h("tbody", {}, rows.map((row) => h("tr", {}, row.map(cell)))),
  );
}

/** Give the attributes for a tooltip. `describe` gives its heading and text, when it is shown. */
export function tip(describe) {
  const box = $("tip");
  const show = (event) => {
    if (event.pointerType !== "mouse" || event.buttons) return;
    const [heading, text] = describe();
    fill(box, h("b", {}, heading), text && h("div", {}, text)).hidden = false;
    const fits = event.clientY + box.offsetHeight + 24 < innerHeight;
    box.style.left = `${Math.min(event.clientX + 12, innerWidth - box.offsetWidth - 16)}px`;
    box.style.top = `${event.clientY + (fits ? 16 : -box.offsetHeight - 12)}px`;
  };
  return { onpointermove: show, onpointerleave: hideTip };
}

export function hideTip() {
  fill($("tip")).hidden = true;
}
