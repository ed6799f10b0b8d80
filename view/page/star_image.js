// Many stars as one picture, which costs a pass over the stars and one over the pixels.

const LEVELS = 1024;
const BRIGHTEST = 32;

/** From amber through gold to white, as little-endian RGBA. */
const PALETTE = Uint32Array.from({ length: LEVELS }, (_, level) => {
  const light = BRIGHTEST * (level / (LEVELS - 1)) ** 2;
  const tone = (scale) => Math.round((255 * light) / (light + scale));
  return (tone(0.55) << 24) | ((90 + Math.round(0.6 * tone(7))) << 16) | ((170 + Math.round(0.33 * tone(3))) << 8) | 255;
});

export class StarImage {
  constructor() {
    this.canvas = document.createElement("canvas");
    this.light = new Float32Array(0);
  }

  /** Starts an empty picture of that size in pixels. */
  clear(width, height) {
    [width, height] = [width, height].map((n) => Math.max(Math.round(n), 1));
    if (width !== this.width || height !== this.height) {
      Object.assign(this, { width, height, light: new Float32Array(width * height), image: new ImageData(width, height) });
      Object.assign(this.canvas, { width, height });
    }
    this.light.fill(0);
  }

  /** Shares a star among four pixels. Both coordinates run from 0 to 1. */
  add(across, down) {
    const { width, height, light } = this;
    const x = across * width - 0.5;
    const y = down * height - 0.5;
    if (!(x >= 0 && y >= 0 && x < width - 1 && y < height - 1)) return;
    const s = x - (x | 0);
    const t = y - (y | 0);
    const at = (y | 0) * width + (x | 0);
    light[at] += (1 - s) * (1 - t);
    light[at + 1] += s * (1 - t);
    light[at + width] += (1 - s) * t;
    light[at + width + 1] += s * t;
  }

  /** Of every three numbers, the first two are a star's. */
  addEach(places) {
    for (let at = 0; at < places.length; at += 3) this.add(places[at], places[at + 1]);
  }

  /** `brightness` is that of each of 20,000 stars. Fewer are brighter. */
  paint(context, left, top, stars, brightness) {
    const gain = (brightness * (20000 / Math.max(stars, 100)) ** 0.6) / BRIGHTEST;
    const pixels = new Uint32Array(this.image.data.buffer);
    const { light } = this;
    for (let i = 0; i < light.length; ++i) {
      pixels[i] = light[i] > 0 ? PALETTE[(Math.sqrt(Math.min(gain * light[i], 1)) * (LEVELS - 1)) | 0] : 0;
    }
    this.canvas.getContext("2d").putImageData(this.image, 0, 0);
    context.drawImage(this.canvas, left, top);
  }
}
