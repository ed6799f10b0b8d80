// What the two-dimensional canvases share.

const rootStyle = getComputedStyle(document.documentElement);

/** A colour of style.css. */
export const ink = (name) => rootStyle.getPropertyValue(`--${name}`).trim();

/** The canvas's context, cleared and measured in CSS pixels. */
export function freshContext(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((n) => Math.round(n * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, canvas.clientWidth, canvas.clientHeight);
  context.font = `11px ${getComputedStyle(canvas).fontFamily}`;
  context.textBaseline = "middle";
  return context;
}

/** A null point breaks the line. */
export function stroke(context, points, colour, alpha = 1) {
  context.beginPath();
  points.forEach((point, i) => {
    if (point && points[i - 1]) context.lineTo(...point);
    else if (point) context.moveTo(...point);
  });
  Object.assign(context, { strokeStyle: colour, globalAlpha: alpha });
  context.stroke();
  context.globalAlpha = 1;
}

export function label(context, text, [x, y], colour, textAlign = "center") {
  Object.assign(context, { fillStyle: colour, textAlign });
  context.fillText(text, x, y);
}

/** The values of `at` from 0 to 1, in so many intervals. */
export const sampled = (intervals, at) => Array.from({ length: intervals + 1 }, (_, i) => at(i / intervals));

/** The largest of 1, 2, 5, 10, 20 and so on that is not above `most`. */
export function roundStep(most) {
  const decade = 10 ** Math.floor(Math.log10(most));
  return decade * ([5, 2].find((factor) => factor * decade <= most) || 1);
}

const numberFormats = new Map();

/** With a true minus sign. */
export function figure(value, options = { maximumSignificantDigits: 6 }) {
  const key = JSON.stringify(options);
  if (!numberFormats.has(key)) numberFormats.set(key, new Intl.NumberFormat("en-US", options));
  return numberFormats.get(key).format(value + 0).replace("-", "\u2212");
}
