// Draws boxes and labels over a picture.

import { clip, fill, h, svg } from "./dom.js";

const WIDTH = 1000; // Of the drawing, whatever the picture's own.

function draw(mark, height, isLabelled) {
  const [left, top, right, bottom] = mark.box.map((share, at) => share * (at % 2 ? height : WIDTH));
  const flipped = left > WIDTH * 0.6;
  const label = {
    x: flipped ? right : left,
    y: top,
    dy: top < height * 0.12 ? "1.1em" : "-0.35em",
    "text-anchor": flipped ? "end" : "start",
  };
  return [
    svg("rect", { x: left, y: top, width: right - left, height: bottom - top }),
    isLabelled && svg("text", label, clip(mark.label, 36)),
  ];
}

/** Give an image with its marks over it. Of marks that share a label, the first bears it. */
export function marked(image, marks) {
  if (!marks?.length) return image;
  const labels = marks.map((mark) => mark.label);
  const overlay = svg("svg", { role: "img", "aria-label": `Marked: ${[...new Set(labels)].join("; ")}` });
  // With the picture's own shape, the drawing is fitted into the space just as the picture is.
  image.addEventListener("load", () => {
    const height = (WIDTH * image.naturalHeight) / image.naturalWidth;
    overlay.setAttribute("viewBox", `0 0 ${WIDTH} ${height}`);
    fill(overlay, marks.map((mark, at) => draw(mark, height, labels.indexOf(mark.label) === at)));
  });
  return h("div", { class: "marked" }, image, overlay);
}
