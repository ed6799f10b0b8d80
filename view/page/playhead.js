// Which step the picture shows. Nothing here reaches the run, which goes on at its own pace.
import { clamp } from "./vectors.js";

/** The time for a whole run when it is played back, and at the least when it is followed live. */
const PLAYBACK_SECONDS = 24;
const CATCH_UP_SECONDS = 5;

/** A live picture trails the newest frame by about this long, and so glides from each to the next. */
const LAG_SECONDS = 0.7;

export class Playhead {
  constructor(film, step, live) {
    this.film = film;
    this.step = step;
    this.playing = true;
    /** It keeps up with the run. */
    this.live = live;
  }

  /** `finished` is whether no more frames will follow. */
  advance(seconds, finished) {
    if (!this.playing) return;
    const { steps } = this.film.scene;
    const gap = this.film.last - this.step;
    const easing = Math.max(gap / LAG_SECONDS, steps / (finished ? PLAYBACK_SECONDS : 1e4), 1);
    const pace = steps / (this.live ? CATCH_UP_SECONDS : PLAYBACK_SECONDS);
    if (easing < pace && !finished) this.live = true;
    this.step = Math.min(this.step + seconds * Math.min(easing, pace), this.film.last);
    if (finished && this.step === this.film.last) this.pause();
  }

  pause() {
    this.playing = this.live = false;
  }

  toggle(finished) {
    if (this.playing) {
      this.pause();
      return;
    }
    if (finished && this.step === this.film.last) this.step = this.film.first;
    this.playing = true;
  }

  scrubTo(step) {
    this.pause();
    this.step = clamp(step, this.film.first, this.film.last);
  }

  goLive() {
    this.step = this.film.last;
    this.playing = this.live = true;
  }
}
