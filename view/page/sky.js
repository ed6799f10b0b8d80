// The stars as the Sun sees them, in the stream's frame.
import { dot, minus } from "./vectors.js";

export const DEGREES = 180 / Math.PI;

/** Fills `directions` with the unit vectors towards the first of the points `origin` + `offsets`. */
function findDirections(scene, origin, offsets, directions) {
  const [[xx, xy, xz], [yx, yy, yz], [zx, zy, zz]] = scene.skyAxes;
  const [x0, y0, z0] = scene.skyAxes.map((axis) => dot(axis, minus(origin, scene.sun)));
  for (let at = 0; at < directions.length; at += 3) {
    const a = offsets[at];
    const b = offsets[at + 1];
    const c = offsets[at + 2];
    const x = x0 + xx * a + xy * b + xz * c;
    const y = y0 + yx * a + yy * b + yz * c;
    const z = z0 + zx * a + zy * b + zz * c;
    const scale = 1 / Math.sqrt(x * x + y * y + z * z);
    directions[at] = x * scale;
    directions[at + 1] = y * scale;
    directions[at + 2] = z * scale;
  }
  return directions;
}

export const directionOf = (scene, position) => findDirections(scene, position, new Float32Array(3), new Float32Array(3));

let starRoom = new Float32Array(0);

/** Of the drawn stars. They last until the next call. */
export function starDirections({ scene, centre, offsets }) {
  if (starRoom.length !== 3 * scene.drawnStars) starRoom = new Float32Array(3 * scene.drawnStars);
  return findDirections(scene, centre, offsets, starRoom);
}
