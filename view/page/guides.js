// The lines and labels over the view in three dimensions.
import { figure, freshContext, ink, label, roundStep, sampled, stroke } from "./drawing.js";
import { perturberAt, perturberName } from "./perturbers.js";

const RING_RADII = [25, 50, 75];
const TRAIL_PIECES = 24;

/** The share of the run over which a trail fades. */
const TRAIL_LENGTH = 0.4;

function drawRings(context, pose) {
  const side = Math.atan2(pose.right[1], pose.right[0]);
  for (const radius of RING_RADII) {
    const at = (angle) => pose.project([radius * Math.cos(angle), radius * Math.sin(angle), 0]);
    stroke(context, sampled(180, (t) => at(2 * Math.PI * t)), ink("muted"), 0.13);
    const place = at(side - 0.5);
    context.globalAlpha = 0.6;
    if (place && pose.pixelsPerKpc > 1.5) label(context, `${radius} kpc`, place, ink("muted"));
    context.globalAlpha = 1;
  }
}

function drawTrail(context, pose, at, from, to, colour) {
  for (let piece = 0; piece < TRAIL_PIECES; ++piece) {
    const points = sampled(12, (t) => pose.project(at(from + ((to - from) * (piece + t)) / TRAIL_PIECES)));
    stroke(context, points, colour, (0.4 * (piece + 1)) / TRAIL_PIECES);
  }
}

/** A name on a short leader, which starts `clearance` pixels from the place. */
function callOut(context, place, name, colour, clearance) {
  if (!place) return;
  const along = (pixels) => [place[0] + 0.6 * pixels, place[1] - 0.8 * pixels];
  stroke(context, [along(clearance), along(clearance + 14)], colour, 0.55);
  const [x, y] = along(clearance + 20);
  label(context, name, [x, y], colour, "left");
}

function drawScale(context, pose, width, height) {
  const kpc = roundStep(130 / pose.pixelsPerKpc);
  const [right, y] = [width - 26.5, Math.round(height) - 68.5];
  const left = right - Math.round(kpc * pose.pixelsPerKpc);
  stroke(context, [[left, y - 4], [left, y], [right, y], [right, y - 4]], ink("muted"), 0.8);
  label(context, kpc < 1 ? `${figure(1000 * kpc)} pc` : `${figure(kpc)} kpc`, [right, y - 14], ink("muted"), "right");
}

export function drawGuides(canvas, film, step, pose, layers) {
  const context = freshContext(canvas);
  const { scene } = film;
  const past = step - TRAIL_LENGTH * scene.steps;
  if (layers.orbits) {
    if (scene.hasGalaxy) drawRings(context, pose);
    drawTrail(context, pose, (at) => film.centreAt(at), Math.max(past, film.first), step, ink("muted"));
  }
  scene.perturbers.forEach((perturber, index) => {
    const at = (each) => perturberAt(perturber, each, scene.steps);
    if (layers.orbits) drawTrail(context, pose, at, Math.max(past, 0), step, ink("lmc"));
    if (layers.galaxy) callOut(context, pose.project(at(step)), perturberName(perturber, index), ink("lmc"), 10);
  });

  const sun = pose.project(scene.sun);
  if (layers.galaxy && scene.hasGalaxy && sun) {
    const ring = sampled(16, (t) => [sun[0] + 3 * Math.cos(2 * Math.PI * t), sun[1] + 3 * Math.sin(2 * Math.PI * t)]);
    stroke(context, ring, ink("text"), 0.9);
    callOut(context, sun, "Sun", ink("text"), 4);
  }
  drawScale(context, pose, canvas.clientWidth, canvas.clientHeight);
}
