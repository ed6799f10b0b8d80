// Draws the bodies, the Galaxy and its perturbers with WebGL.
import { DISK_REACH, USUAL_BAR_ANGLE, diskPicture, diskStars } from "./galaxy.js";
import { perturberAt } from "./perturbers.js";
import { Program } from "./program.js";
import { DEVELOP_SHADERS, PATCH_SHADERS, SPOT_SHADERS } from "./shaders.js";
import { clamp, dot, minus, norm, times } from "./vectors.js";

const STAR_LIGHT = [1, 0.54, 0.16];
const DARK_LIGHT = [0.2, 0.23, 1];
const LMC_LIGHT = [1, 0.36, 0.56];
const DISK_STARS = 7000;
const BYTES_PER_POSITION = 12;

/** About so many bodies of a kind also give a wide, faint haze. WebGL bounds the stride between them. */
const HAZE_BODIES = 5000;
const LONGEST_STRIDE = 21;

export class Space {
  /** Throws if the browser has no WebGL 2. */
  constructor(canvas) {
    const gl = canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false });
    if (!gl) throw new Error("this browser has no WebGL 2");
    this.gl = gl;
    const about = gl.getExtension("WEBGL_debug_renderer_info");
    const renderer = about ? gl.getParameter(about.UNMASKED_RENDERER_WEBGL) : "";
    /** It draws on the CPU, at the run's expense. */
    this.isSoftware = /swiftshader|llvmpipe|software|basic render/i.test(renderer);
    const hasFloats = gl.getExtension("EXT_color_buffer_float") || gl.getExtension("EXT_color_buffer_half_float");
    this.exposureFormat = hasFloats ? gl.RGBA16F : gl.RGBA8;

    this.spots = new Program(gl, SPOT_SHADERS);
    this.patches = new Program(gl, PATCH_SHADERS);
    this.developer = new Program(gl, DEVELOP_SHADERS);
    this.framebuffer = gl.createFramebuffer();
    this.exposure = null;
    this.bodies = gl.createBuffer();
    this.diskStars = gl.createBuffer();
    gl.bindBuffer(gl.ARRAY_BUFFER, this.diskStars);
    gl.bufferData(gl.ARRAY_BUFFER, diskStars(DISK_STARS), gl.STATIC_DRAW);

    const side = 640;
    this.disk = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, this.disk);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, side, side, 0, gl.RGBA, gl.UNSIGNED_BYTE, diskPicture(side));
    gl.generateMipmap(gl.TEXTURE_2D);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR);
    gl.blendFunc(gl.ONE, gl.ONE);
  }

  /** The film must have been brought to `step`. */
  draw(film, step, pose, layers) {
    const { gl } = this;
    const { scene } = film;
    this.fit();
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.framebuffer);
    gl.clear(gl.COLOR_BUFFER_BIT);
    gl.enable(gl.BLEND);
    gl.bindTexture(gl.TEXTURE_2D, this.disk);
    if (layers.galaxy && scene.hasGalaxy) this.drawGalaxy(scene, step, pose);
    for (const perturber of layers.galaxy ? scene.perturbers : []) {
      const place = perturberAt(perturber, step, scene.steps);
      const radius = perturber.isLmc ? 16 : 4;
      this.drawGlow(pose, place, radius, times(LMC_LIGHT, 0.45), 6);
      this.drawGlow(pose, place, radius / 5, [2, 1.4, 1.5], 5);
    }

    gl.bindBuffer(gl.ARRAY_BUFFER, this.bodies);
    gl.bufferData(gl.ARRAY_BUFFER, film.offsets, gl.STREAM_DRAW);
    const stars = scene.drawnStars;
    if (layers.dark) this.drawBodies(pose, film.centre, stars, scene.drawnBodies - stars, DARK_LIGHT, 0.17, 26);
    if (layers.stars) this.drawBodies(pose, film.centre, 0, stars, STAR_LIGHT, 0.75, 16);

    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.disable(gl.BLEND);
    gl.bindTexture(gl.TEXTURE_2D, this.exposure);
    this.developer.use({});
    gl.drawArrays(gl.TRIANGLE_STRIP, 0, 4);
  }

  /** Returns once the picture is drawn. */
  finish() {
    const { gl } = this;
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
  }

  fit() {
    const { gl } = this;
    const { canvas } = gl;
    this.pixelRatio = this.isSoftware ? 1 : Math.min(devicePixelRatio, 2);
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((n) => Math.round(n * this.pixelRatio) || 1);
    if (this.exposure && canvas.width === width && canvas.height === height) return;
    Object.assign(canvas, { width, height });
    gl.viewport(0, 0, width, height);
    gl.deleteTexture(this.exposure);
    this.exposure = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, this.exposure);
    gl.texStorage2D(gl.TEXTURE_2D, 1, this.exposureFormat, width, height);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.framebuffer);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, this.exposure, 0);
  }

  drawGalaxy(scene, step, pose) {
    const middle = [0, 0, 0];
    // A slanting line of sight passes through more of the disk. From close by, the sketch fades behind the bodies.
    const slant = Math.abs(dot(pose.eye, [0, 0, 1])) / (norm(pose.eye) || 1);
    const fade = clamp(pose.distance / 60, 0.3, 1);
    const glare = fade / Math.sqrt(slant + 0.15);
    this.drawPatch(pose, middle, [DISK_REACH, 0, 0], [0, DISK_REACH, 0], times([1.5, 1.5, 1.5], glare), 0);
    this.gl.bindBuffer(this.gl.ARRAY_BUFFER, this.diskStars);
    const sparkle = clamp((pose.pixelsPerKpc / 22) ** 2, 0.004, 0.25) * fade;
    this.drawSpots(pose, middle, 0, DISK_STARS, 1, 2.6, times([0.6, 0.75, 1], sparkle));

    this.drawGlow(pose, middle, 34, times([0.03, 0.04, 0.08], fade), 5);
    this.drawGlow(pose, middle, 4.5, times([3.2, 2.5, 1.8], fade), 6);
    const time = step * scene.timestep - scene.presentTime;
    const angle = scene.bar ? scene.bar.angle - scene.bar.patternSpeed * time : USUAL_BAR_ANGLE;
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    this.drawPatch(pose, middle, [7 * cos, 7 * sin, 0], [-2.4 * sin, 2.4 * cos, 0], times([2, 1.6, 1.2], glare), 4);
  }

  /** The fewer they are, the brighter and larger is each. */
  drawBodies(pose, centre, first, count, light, brightness, hazeSize) {
    if (count === 0) return;
    const rarity = 20000 / count;
    const size = clamp(2.8 * rarity ** 0.12, 2.6, 9);
    const stride = clamp(Math.round(count / HAZE_BODIES), 1, LONGEST_STRIDE);
    const closeness = clamp(Math.sqrt(pose.pixelsPerKpc / 6), 0.6, 1.9);
    const haze = (0.014 * brightness * Math.min(stride * rarity, 5)) / Math.max(closeness, 1) ** 1.3;
    this.drawSpots(pose, centre, first, count, stride, hazeSize, times(light, haze));
    this.drawSpots(pose, centre, first, count, 1, size, times(light, Math.min(brightness * closeness * rarity ** 0.6, 6)));
  }

  drawSpots(pose, origin, first, count, stride, size, colour) {
    const { gl } = this;
    const { matrix, eye, distance } = pose;
    this.spots.use({ matrix, origin: minus(origin, eye), range: distance, size: size * this.pixelRatio, colour });
    gl.enableVertexAttribArray(0);
    gl.vertexAttribPointer(0, 3, gl.FLOAT, false, stride * BYTES_PER_POSITION, first * BYTES_PER_POSITION);
    gl.drawArrays(gl.POINTS, 0, Math.floor(count / stride));
    gl.disableVertexAttribArray(0);
  }

  drawGlow(pose, place, radius, colour, steepness) {
    this.drawPatch(pose, place, times(pose.right, radius), times(pose.up, radius), colour, steepness);
  }

  drawPatch(pose, place, across, along, colour, steepness) {
    this.patches.use({ matrix: pose.matrix, origin: minus(place, pose.eye), across, along, colour, steepness });
    this.gl.drawArrays(this.gl.TRIANGLE_STRIP, 0, 4);
  }
}
