// An artist's sketch of the Milky Way, at its true size. It shows where the Galaxy is, and not its potential.
import { clamp } from "./vectors.js";

/** The half-width of the disk's picture, in kpc. */
export const DISK_REACH = 21;

/** The bar's angle from the x axis today, for a model that has no bar of its own. */
export const USUAL_BAR_ANGLE = -0.47;

/** Arms trail the rotation, which is clockwise from the north. */
const ARM_WINDING = 1 / Math.tan((14 * Math.PI) / 180);
const BAR_RADIUS = 3.6;

function seededRandom(seed) {
  return () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };
}

const LATTICE = Float32Array.from({ length: 4096 }, seededRandom(7));

/** Smooth noise from 0 to 1, with features of about unit size. */
function noise(x, y) {
  const i = Math.floor(x);
  const j = Math.floor(y);
  const s = (x - i) ** 2 * (3 - 2 * (x - i));
  const t = (y - j) ** 2 * (3 - 2 * (y - j));
  const row = (k) => LATTICE[((k & 63) << 6) | (i & 63)] * (1 - s) + LATTICE[((k & 63) << 6) | ((i + 1) & 63)] * s;
  return row(j) * (1 - t) + row(j + 1) * t;
}

const clouds = (x, y) => (4 * noise(x, y) + 3 * noise(1.7 * x + 1.3 * y, 1.7 * y - 1.3 * x) + 2 * noise(4.9 * y, 4.9 * x)) / 9;

/** The light of the old stars and of the arms, and the share of it that the dust lets through. */
function diskAt(x, y) {
  const radius = Math.sqrt(x * x + y * y) + 1e-6;
  const clumps = clouds(0.9 * x, 0.9 * y);
  const phase = Math.atan2(y, x) - USUAL_BAR_ANGLE - ARM_WINDING * Math.log(radius / BAR_RADIUS) + 0.9 * (clumps - 0.5);
  const crest = (lag) => ((1 + Math.cos(4 * (phase + lag))) / 2) ** 2 * (0.68 + 0.32 * Math.cos(2 * (phase + lag)));
  const edge = clamp((DISK_REACH - radius) / 8, 0, 1) ** 2;
  const outsideBar = clamp((radius - 2.2) / 2.2, 0, 1);
  return {
    old: Math.exp(-radius / 3.3) * edge,
    young: Math.exp(-radius / 6.5) * edge * outsideBar * (0.07 + crest(0) * 3 * clumps * clumps),
    clear: 1 - 0.8 * outsideBar * crest(-0.42) * clumps,
  };
}

/** RGBA rows, which hold the square root of the light. */
export function diskPicture(side) {
  const pixels = new Uint8ClampedArray(4 * side * side);
  const coordinate = (i) => DISK_REACH * ((2 * i + 1) / side - 1);
  for (let at = 0; at < side * side; ++at) {
    const { old, young, clear } = diskAt(coordinate(at % side), coordinate(Math.floor(at / side)));
    pixels[4 * at] = 255 * Math.sqrt(clear * (0.95 * old + 0.42 * young));
    pixels[4 * at + 1] = 255 * Math.sqrt(clear * (0.8 * old + 0.66 * young));
    pixels[4 * at + 2] = 255 * Math.sqrt(clear * (0.66 * old + 1.15 * young));
    pixels[4 * at + 3] = 255;
  }
  return new Uint8Array(pixels.buffer);
}

/** Positions that give the disk its thickness. */
export function diskStars(count) {
  const random = seededRandom(11);
  const positions = [];
  while (positions.length < 3 * count) {
    const x = DISK_REACH * (2 * random() - 1);
    const y = DISK_REACH * (2 * random() - 1);
    const { old, young } = diskAt(x, y);
    if (0.6 * random() < young + 0.5 * old) positions.push(x, y, 0.25 * Math.log(random() / random()));
  }
  return Float32Array.from(positions);
}
