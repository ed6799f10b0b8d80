// The whole sky in Hammer's equal-area projection, with the Galactic plane and the histogram's grid.
import { freshContext, ink, label, sampled, stroke } from "./drawing.js";
import { perturberAt, perturberName } from "./perturbers.js";
import { DEGREES, directionOf } from "./sky.js";
import { StarImage } from "./star_image.js";

/** Gives each unit vector's (across, down), from 0 to 1, in its own place in `target`. */
function hammer(directions, sign, target) {
  for (let at = 0; at < directions.length; at += 3) {
    const x = directions[at];
    const y = sign * directions[at + 1];
    const level = Math.sqrt(x * x + y * y);
    const scale = 0.5 / Math.sqrt(1 + Math.sqrt(Math.abs(level * (level + x)) / 2));
    const side = Math.sqrt(Math.abs(level * (level - x)) / 2);
    target[at] = 0.5 + scale * (y < 0 ? -side : side);
    target[at + 1] = 0.5 - scale * directions[at + 2];
  }
  return target;
}

export class SkyMap {
  constructor(canvas) {
    this.canvas = canvas;
    this.stars = new StarImage();
    this.places = new Float32Array(0);
  }

  draw(scene, step, directions) {
    const { canvas, stars } = this;
    const context = freshContext(canvas);
    const width = Math.floor(Math.min(canvas.clientWidth, 2 * canvas.clientHeight - 8)) - 2;
    if (width < 20) return;
    const [left, top] = [canvas.clientWidth - width, canvas.clientHeight - width / 2].map((room) => Math.round(room / 2));

    // Longitude runs as on the histogram's axis, and Galactic longitude to the left.
    const mirrored = !scene.grid || scene.grid.lambda[1] < scene.grid.lambda[0];
    const sign = mirrored ? -1 : 1;
    const pixelOf = (direction) => {
      const [across, down] = hammer(direction, sign, direction);
      return [left + across * width, top + (down * width) / 2];
    };
    const at = (longitude, latitude) => {
      const [along, up] = [longitude / DEGREES, latitude / DEGREES];
      return pixelOf(Float32Array.of(Math.cos(up) * Math.cos(along), Math.cos(up) * Math.sin(along), Math.sin(up)));
    };
    const towards = (position) => pixelOf(directionOf(scene, position));
    const curve = (points, colour, alpha) => {
      const wraps = (point, i) => i > 0 && Math.abs(point[0] - points[i - 1][0]) > width / 8;
      stroke(context, points.flatMap((point, i) => (wraps(point, i) ? [null, point] : [point])), colour, alpha);
    };

    context.beginPath();
    context.ellipse(left + width / 2, top + width / 4, width / 2, width / 4, 0, 0, 2 * Math.PI);
    context.fillStyle = ink("night");
    context.fill();
    context.save();
    context.clip();
    const plane = sampled(180, (t) => towards([1e6 * Math.cos(2 * Math.PI * t), 1e6 * Math.sin(2 * Math.PI * t), 0]));
    for (const thickness of scene.hasGalaxy ? [1, 2, 3, 4, 5, 6.5, 8] : []) {
      context.lineWidth = (thickness * width) / 170;
      curve(plane, "#7f9fe8", 0.03);
    }
    context.restore();

    for (let longitude = -180; longitude <= 180; longitude += 60) {
      const edge = Math.abs(longitude) === 180;
      curve(sampled(48, (t) => at(0.99999 * longitude, 180 * t - 90)), ink("muted"), edge ? 0.4 : 0.13);
    }
    for (let latitude = -60; latitude <= 60; latitude += 30) {
      curve(sampled(48, (t) => at(359.99 * (t - 0.5), latitude)), ink("muted"), 0.13);
    }

    stars.clear(width, width / 2);
    if (this.places.length !== directions.length) this.places = new Float32Array(directions.length);
    stars.addEach(hammer(directions, sign, this.places));
    stars.paint(context, left, top, scene.drawnStars, 0.3);

    if (scene.grid) {
      const { lambda, beta } = scene.grid;
      const between = ([start, end], t) => start + (end - start) * t;
      const latitudes = beta.map((limit) => Math.max(Math.min(limit, 90), -90));
      for (const side of [0, 1]) {
        curve(sampled(90, (t) => at(between(lambda, t), latitudes[side])), ink("data"), 0.55);
        curve(sampled(24, (t) => at(lambda[side], between(latitudes, t))), ink("data"), 0.55);
      }
    }
    scene.perturbers.forEach((perturber, index) => {
      const [x, y] = towards(perturberAt(perturber, step, scene.steps));
      label(context, "\u25cf", [x, y], ink("lmc"));
      const leftward = x > left + width / 2;
      label(context, perturberName(perturber, index), [x + (leftward ? -8 : 8), y], ink("lmc"), leftward ? "right" : "left");
    });
  }
}
