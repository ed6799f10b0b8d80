// Dragging, pinching, the wheel and the keys, as turns and magnifications.

const RADIANS_PER_PIXEL = 0.006;
const ARROW_TURNS = { ArrowLeft: [-0.1, 0], ArrowRight: [0.1, 0], ArrowUp: [0, -0.1], ArrowDown: [0, 0.1] };
const KEY_FACTORS = { "+": 1.25, "=": 1.25, "-": 0.8 };

export function listenForGestures(element, turn, magnify) {
  const pointers = new Map();
  const spread = () => {
    const [a, b] = pointers.values();
    return Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) || 1;
  };

  element.addEventListener("pointerdown", (event) => {
    element.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
  });
  element.addEventListener("pointermove", (event) => {
    const before = pointers.get(event.pointerId);
    if (!before) return;
    const spreadBefore = pointers.size > 1 ? spread() : 0;
    pointers.set(event.pointerId, event);
    if (pointers.size > 1) {
      magnify(spread() / spreadBefore);
    } else {
      turn((event.clientX - before.clientX) * RADIANS_PER_PIXEL, (event.clientY - before.clientY) * RADIANS_PER_PIXEL);
    }
  });
  for (const ending of ["pointerup", "pointercancel"]) {
    element.addEventListener(ending, (event) => pointers.delete(event.pointerId));
  }

  const onWheel = (event) => {
    event.preventDefault();
    magnify(Math.exp(-event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 0.002 : 0.06)));
  };
  element.addEventListener("wheel", onWheel, { passive: false });
  element.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in ARROW_TURNS) turn(...ARROW_TURNS[event.key]);
    else if (event.key in KEY_FACTORS) magnify(KEY_FACTORS[event.key]);
    else return;
    event.preventDefault();
  });
}
