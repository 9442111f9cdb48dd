// Turns dragging, pinching, the wheel and keys into moves and zooms of the timeline or the map.

const STILL = 5; // Pixels that a click may wander.

/** `move` takes pixels across and down; `zoom` a factor, and the pixel that stays put.

`click` is the factor for a click, and `middle` gives the pixel for keys. Only what `isFlat` moves down.
*/
export function steer(element, { move, zoom, click, middle, isFlat = false }) {
  const pointers = new Map();
  let travelled = 0;
  const at = ({ clientX, clientY }) => {
    const { left, top } = element.getBoundingClientRect();
    return [clientX - left, clientY - top];
  };
  const apart = (one, other) => Math.hypot(one[0] - other[0], one[1] - other[1]);
  const on = (name, handler) => element.addEventListener(name, handler, { passive: false });

  on("pointerdown", (event) => {
    if (event.button) return;
    if (event.isPrimary) pointers.clear();
    pointers.set(event.pointerId, at(event));
    travelled = 0;
  });
  on("pointermove", (event) => {
    const [before, now] = [pointers.get(event.pointerId), at(event)];
    if (!before || !event.buttons) return;
    pointers.set(event.pointerId, now);
    travelled += apart(now, before);
    if (travelled <= STILL) return;
    // Drawing replaces the shape under the pointer, which would end the drag.
    element.setPointerCapture(event.pointerId);
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (other) zoom(Math.max(apart(before, other), 20) / Math.max(apart(now, other), 20), ...other);
    else move(before[0] - now[0], before[1] - now[1]);
  });
  for (const name of ["pointerup", "pointercancel"]) on(name, (e) => pointers.delete(e.pointerId));
  on("click", (event) => {
    if (!event.target.closest(".opens") && travelled <= STILL) zoom(click, ...at(event));
  });
  on("wheel", (event) => {
    const sideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (event.ctrlKey || event.metaKey) zoom(1.004 ** event.deltaY, ...at(event));
    else if (sideways) move(event.deltaX, 0);
    else return; // The page scrolls.
    event.preventDefault();
  });
  on("keydown", (event) => {
    const stride = (element.clientWidth - middle()[0]) / 2;
    const actions = {
      ArrowLeft: () => move(-stride, 0),
      ArrowRight: () => move(stride, 0),
      ...(isFlat && { ArrowUp: () => move(0, -stride), ArrowDown: () => move(0, stride) }),
      "+": () => zoom(0.5, ...middle()),
      "=": () => zoom(0.5, ...middle()),
      "-": () => zoom(2, ...middle()),
    };
    if (!(event.key in actions) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions[event.key]();
  });
}
