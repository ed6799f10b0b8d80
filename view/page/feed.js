// Keeps a film and a status up to date, from the program or from the recording in a replay's file.
import { Film } from "./film.js";

const RETRY_MS = 2000;
const FRAMES_PER_POLL = 24;

/** Null if the program has dropped that frame or film since it named it. */
async function request(path, form) {
  const response = await fetch(path);
  return response.ok ? response[form]() : null;
}

const programSource = {
  status: () => request("status", "json"),
  scene: (film) => request(`${film}/scene`, "json"),
  frame: (film, step) => request(`${film}/${step}`, "arrayBuffer"),
};

const recordedSource = (recording) => ({
  status: () => recording.status,
  scene: () => recording.scene,
  frame(film, step) {
    const text = atob(recording.frames[step]);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; ++i) bytes[i] = text.charCodeAt(i);
    return bytes.buffer;
  },
});

/** A few steps that the film lacks: the newest, and then in turn the farthest from any that it will hold. */
function missingSteps(film, steps) {
  const chosen = [];
  const distanceFrom = (held) => steps.map((step) => Math.min(...held.map((other) => Math.abs(other - step))));
  while (chosen.length < FRAMES_PER_POLL) {
    const distances = distanceFrom(film.frames.map((frame) => frame.step).concat(chosen));
    const next = distances[steps.length - 1] > 0 ? steps.length - 1 : distances.indexOf(Math.max(...distances));
    if (distances[next] === 0) break;
    chosen.push(steps[next]);
  }
  return chosen;
}

export class Feed {
  /** `recording` is null for a live page. `changed` is called after each piece of news. */
  constructor(recording, changed) {
    this.isReplay = recording !== null;
    this.source = recording ? recordedSource(recording) : programSource;
    this.changed = changed;
    this.pollMs = 250;
    this.status = null;
    /** It always has a frame. */
    this.film = null;
    this.connected = true;
    /** When the run was last seen to move, by performance.now(). */
    this.movedAt = 0;
  }

  async run() {
    for (;;) {
      let complete = true;
      try {
        // A hidden page asks for nothing, and so costs the run nothing.
        if (this.isReplay || !document.hidden) complete = await this.poll();
      } catch (error) {
        this.connected = false;
      }
      this.changed();
      if (!complete) continue;
      if (this.isReplay) return;
      await new Promise((resume) => setTimeout(resume, this.connected ? this.pollMs : RETRY_MS));
    }
  }

  /** Returns whether the film has all the frames that there are. */
  async poll() {
    const status = await this.source.status();
    if (status === null) throw new Error("another program has the port");
    if (!this.status || status.progress !== this.status.progress) this.movedAt = performance.now();
    this.status = status;
    this.connected = true;
    if (status.film === null) return true;

    const known = this.film !== null && this.film.name === status.film;
    const scene = known ? this.film.scene : await this.source.scene(status.film);
    if (scene === null) return false;
    const film = known ? this.film : new Film(status.film, scene);
    film.keepOnly(status.frames);
    const missing = missingSteps(film, status.frames);
    const buffers = await Promise.all(missing.map((step) => this.source.frame(status.film, step)));
    missing.forEach((step, i) => buffers[i] && film.add(step, buffers[i]));
    if (film.frames.length > 0) this.film = film;
    return missing.length < FRAMES_PER_POLL;
  }
}
