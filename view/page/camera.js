// A camera that orbits either the whole scene or the dwarf, with the Galaxy's north up.
import { clamp, cross, dot, minus, mix, norm, plus, times } from "./vectors.js";

/** In half-widths of the picture's shorter side. It gives a field of 40 degrees. */
const FOCAL_LENGTH = 2.75;
const GLIDE_SECONDS = 0.25;
const GALAXY_RADIUS = 16;

/** The share of the bodies that an overview holds. The rest may have been flung far away. */
const FRAMED_SHARE = 0.95;

/** The middle and the radius of the orbit, the bodies and the Galaxy, and the azimuth that shows them widest. */
function overview(film, aspect) {
  const bodies = film.latestSample(400).sort((a, b) => norm(a) - norm(b));
  const points = bodies.slice(0, Math.ceil(FRAMED_SHARE * bodies.length)).concat(film.orbit.map((point) => point.position));
  if (film.scene.hasGalaxy) points.push([GALAXY_RADIUS, GALAXY_RADIUS, 0], [-GALAXY_RADIUS, -GALAXY_RADIUS, 0]);
  const corner = (pick) => [0, 1, 2].map((axis) => pick(...points.map((point) => point[axis])));
  const middle = mix(corner(Math.min), corner(Math.max), 0.5);
  const offsets = points.map((point) => minus(point, middle));
  const moment = (i, j) => offsets.reduce((sum, offset) => sum + offset[i] * offset[j], 0);
  const longAxis = Math.atan2(2 * moment(0, 1), moment(0, 0) - moment(1, 1)) / 2;
  const radius = Math.max(...offsets.map(([x, y, z]) => norm([x / aspect, y / aspect, z])));
  return { middle, radius, azimuth: longAxis + Math.PI / 2 };
}

export class Camera {
  /** `aspect` is the picture's width over its height. */
  constructor(film, aspect) {
    this.azimuth = overview(film, 1).azimuth;
    this.elevation = 0.45;
    this.zoom = 1;
    this.following = !film.scene.hasGalaxy;

    // These glide towards their goals.
    this.closeness = Number(this.following);
    this.middle = [0, 0, 0];
    this.distance = 1;
    this.glide(Infinity, film, aspect);
  }

  turn(right, down) {
    this.azimuth -= right;
    this.elevation = clamp(this.elevation + down, -Math.PI / 2, Math.PI / 2);
  }

  magnify(factor) {
    this.zoom = clamp(this.zoom * factor, 0.01, 1000);
  }

  toggleFollowing() {
    this.following = !this.following;
    this.zoom = 1;
  }

  /** Returns whether it moved. */
  glide(seconds, film, aspect) {
    if (this.framed !== film.orbit || this.aspect !== aspect) {
      Object.assign(this, { framed: film.orbit, aspect, whole: overview(film, clamp(aspect, 1, 1.5)) });
    }
    const size = film.scene.radius || 1;
    const close = Math.min((film.scene.hasGalaxy ? 22 : 4) * size, Math.max(0.4 * this.whole.radius, 4 * size));
    const radius = this.following ? close : Math.max(1.1 * this.whole.radius, 8 * size);
    const closer = Number(this.following) - this.closeness;
    const farther = Math.log((FOCAL_LENGTH * radius) / this.zoom / this.distance);
    const shift = minus(this.whole.middle, this.middle);
    if (Math.abs(closer) + Math.abs(farther) + norm(shift) / radius < 1e-4) return false;

    // The target arrives before the zoom does, so that the dwarf never leaves the picture.
    const share = 1 - Math.exp(-seconds / GLIDE_SECONDS);
    this.closeness += closer * (this.following ? 1 - (1 - share) ** 3 : share);
    this.distance *= Math.exp(farther * share);
    this.middle = plus(this.middle, times(shift, share));
    return true;
  }

  /** Its view of a picture of that size, with the dwarf at `centre`. */
  pose(centre, width, height) {
    const { azimuth, elevation, distance } = this;
    const level = Math.cos(elevation);
    const back = [level * Math.cos(azimuth), level * Math.sin(azimuth), Math.sin(elevation)];
    const right = [-Math.sin(azimuth), Math.cos(azimuth), 0];
    const up = cross(back, right);
    const eye = plus(mix(this.middle, centre, this.closeness), times(back, distance));
    const focal = (FOCAL_LENGTH * Math.min(width, height)) / 2;
    const across = times(right, (2 * focal) / width);
    const upward = times(up, (2 * focal) / height);
    return {
      right,
      up,
      back,
      eye,
      distance,
      pixelsPerKpc: focal / distance,
      /** From an offset from the eye to WebGL's x, y and w, by columns. */
      matrix: [0, 1, 2].flatMap((axis) => [across[axis], upward[axis], -back[axis]]),
      /** In pixels, or null behind the eye. */
      project(point) {
        const offset = minus(point, eye);
        const depth = -dot(offset, back);
        if (depth < 0.02 * distance) return null;
        return [(width / 2) * (1 + dot(offset, across) / depth), (height / 2) * (1 - dot(offset, upward) / depth)];
      },
    };
  }
}
