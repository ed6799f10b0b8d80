// The frames of one run, and the bodies at any step between them. view/frame.hpp gives a frame's layout.
import { clamp } from "./vectors.js";

const HALF_VALUES = Float32Array.from({ length: 1 << 16 }, (_, bits) => {
  const exponent = (bits >> 10) & 31;
  const magnitude = ((bits & 1023) + (exponent > 0 ? 1024 : 0)) * 2 ** (Math.max(exponent, 1) - 25);
  return bits >> 15 ? -magnitude : magnitude;
});

/** A body that circles many times between two frames would fly off on a tangent longer than so many radii. */
const LONGEST_TANGENT = 2.5;
const ORBIT_POINTS = 600;

// The loops below are ten times as fast if they meet only one type of array.
const CENTRE_CUBICS = new Float32Array(12);
const CENTRE = new Float32Array(3);

const squared = (v, at) => v[at] * v[at] + v[at + 1] * v[at + 1] + v[at + 2] * v[at + 2];

/** Writes Hermite's cubic in each axis between two phases (x, y, z, vx, vy, vz) that are `span` Gyr apart. */
function fitCubic(from, to, span, cubics, at) {
  const reach = LONGEST_TANGENT * Math.sqrt(Math.max(squared(from, 0), squared(to, 0)));
  const leaving = Math.min(span, reach / (Math.sqrt(squared(from, 3)) + 1e-30));
  const arriving = Math.min(span, reach / (Math.sqrt(squared(to, 3)) + 1e-30));
  for (let axis = 0; axis < 3; ++axis, at += 4) {
    const chord = to[axis] - from[axis];
    const first = from[axis + 3] * leaving;
    const last = to[axis + 3] * arriving;
    cubics[at] = from[axis];
    cubics[at + 1] = first;
    cubics[at + 2] = 3 * chord - 2 * first - last;
    cubics[at + 3] = first + last - 2 * chord;
  }
}

function evaluateCubics(cubics, t, values) {
  for (let i = 0, at = 0; i < values.length; ++i, at += 4) {
    values[i] = cubics[at] + t * (cubics[at + 1] + t * (cubics[at + 2] + t * cubics[at + 3]));
  }
}

export class Film {
  constructor(name, scene) {
    this.name = name;
    this.scene = scene;
    /** In the order of their steps. */
    this.frames = [];
    /** At the step of the last seek(): the dwarf's position, and each body's offset from it, in kpc. */
    this.centre = [0, 0, 0];
    this.offsets = new Float32Array(3 * scene.drawnBodies);
    this.cubics = new Float32Array(12 * scene.drawnBodies);
    this.fitted = [];
    this.knownOrbit = null;
  }

  get first() {
    return this.frames[0].step;
  }

  get last() {
    return this.frames[this.frames.length - 1].step;
  }

  add(step, buffer) {
    this.frames.push({ step, centre: new Float64Array(buffer, 0, 6), bodies: new Uint16Array(buffer, 48) });
    this.frames.sort((a, b) => a.step - b.step);
    this.knownOrbit = null;
  }

  /** Drops what the program has dropped, so that the page's memory has the same bound. */
  keepOnly(steps) {
    const kept = new Set(steps);
    this.frames = this.frames.filter((frame) => kept.has(frame.step) || frame.step === this.last);
  }

  /** The frames on either side of a step, the Gyr between them, and the share of the way. */
  around(step) {
    const next = this.frames.findIndex((frame) => frame.step >= step);
    const to = this.frames[next < 0 ? this.frames.length - 1 : next];
    const from = next > 0 ? this.frames[next - 1] : to;
    const steps = to.step - from.step;
    return { from, to, span: steps * this.scene.timestep, t: clamp((step - from.step) / (steps || 1), 0, 1) };
  }

  centreAt(step) {
    const { from, to, span, t } = this.around(step);
    fitCubic(from.centre, to.centre, span, CENTRE_CUBICS, 0);
    evaluateCubics(CENTRE_CUBICS, t, CENTRE);
    return [CENTRE[0], CENTRE[1], CENTRE[2]];
  }

  /** The dwarf's path so far, as {step, position}. */
  get orbit() {
    if (!this.knownOrbit) {
      this.knownOrbit = Array.from({ length: ORBIT_POINTS + 1 }, (_, i) => {
        const step = this.first + ((this.last - this.first) * i) / ORBIT_POINTS;
        return { step, position: this.centreAt(step) };
      });
    }
    return this.knownOrbit;
  }

  /** The positions of at most `count` bodies in the last frame. */
  latestSample(count) {
    const { centre, bodies } = this.frames[this.frames.length - 1];
    const length = Math.min(count, this.scene.drawnBodies);
    return Array.from({ length }, (_, i) => {
      const at = 6 * Math.floor((i * this.scene.drawnBodies) / length);
      return [0, 1, 2].map((axis) => centre[axis] + HALF_VALUES[bodies[at + axis]]);
    });
  }

  seek(step) {
    const { from, to, span, t } = this.around(step);
    if (from !== this.fitted[0] || to !== this.fitted[1]) {
      const start = new Float64Array(6);
      const end = new Float64Array(6);
      for (let at = 0; at < from.bodies.length; at += 6) {
        for (let k = 0; k < 6; ++k) {
          start[k] = HALF_VALUES[from.bodies[at + k]];
          end[k] = HALF_VALUES[to.bodies[at + k]];
        }
        fitCubic(start, end, span, this.cubics, 2 * at);
      }
      this.fitted = [from, to];
    }
    evaluateCubics(this.cubics, t, this.offsets);
    this.centre = this.centreAt(step);
  }
}
