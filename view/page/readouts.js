// The page's words and numbers. A workunit's text is only ever given to textContent.
import { figure } from "./drawing.js";

/** A run that has not moved for this long is suspended, or waits for Python. */
const STILL_MS = 5000;

export const element = (id) => document.getElementById(id);

export function setText(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text;
}

/** A row of the list, which is hidden while it has nothing to say. */
function setRow(id, text) {
  setText(id, text);
  element(id).parentElement.hidden = text === "";
}

const fixed = (value, digits) => figure(value, { minimumFractionDigits: digits, maximumFractionDigits: digits });

/** In the unit and with the digits that suit a run of that length. */
function duration(gyr, scene) {
  const length = scene.steps * scene.timestep;
  if (length >= 1) return `${fixed(gyr, 3)} Gyr`;
  return `${fixed(1000 * gyr, length >= 0.01 ? 1 : 4)} Myr`;
}

function stateOf(feed) {
  if (feed.isReplay) return "Replay";
  if (!feed.connected) return "The program has ended";
  if (feed.status.finished) return "Finished";
  if (feed.status.film === null) return "Setting up";
  return performance.now() - feed.movedAt > STILL_MS ? "Waiting" : "Running";
}

export function showStatus(feed) {
  const { status, film } = feed;
  if (!status) return;
  setText("state", stateOf(feed));
  setText("percent", feed.isReplay ? "" : `${Math.floor(100 * status.progress)}%`);
  element("progress").value = status.progress;
  setRow("device", status.device);
  setRow("speed", status.stepsPerSecond > 0 ? `${figure(status.stepsPerSecond, { maximumSignificantDigits: 3 })} steps/s` : "");
  setRow("pass", status.pass > 0 ? `pass ${status.pass + 1}` : "");

  const { bundle } = status;
  const failures = bundle && bundle.failed > 0 ? `, ${bundle.failed} failed` : "";
  setRow("runs", bundle ? `${figure(bundle.done)} of ${figure(bundle.runs)}${failures}` : "");
  const ranked = ({ run, likelihood }) => `run ${run}: ${fixed(likelihood, 3)}`;
  setRow("ranking", bundle ? bundle.best.map(ranked).join("\n") : "");
  if (!film) return;

  const { scene } = film;
  const score = status.likelihood === null ? "no match" : fixed(status.likelihood, 3);
  setText("score-name", status.finished ? "Score" : "Score so far");
  setRow("score", scene.data ? score : "");
  setRow("best", status.bestStep > 0 ? duration(status.bestStep * scene.timestep, scene) : "");
  const count = (n) => figure(n, {});
  setRow("bodies", count(scene.bodies) + (scene.drawnBodies < scene.bodies ? ` (${count(scene.drawnBodies)} drawn)` : ""));
}

export function showScene(scene) {
  document.title = `${scene.title} \u2013 Starstream`;
  setText("title", scene.title);
  setText("detail", scene.detail);
  setText("sky-frame", `The sky in ${scene.grid ? "the stream\u2019s frame" : "Galactic coordinates"}`);
  element("sky").hidden = scene.stars === 0 || !(scene.hasGalaxy || scene.grid);
  element("sky").classList.toggle("gridded", scene.grid !== null);
  element("data-key").hidden = !scene.data;
  element("dark").hidden = scene.stars === scene.bodies;
  element("galaxy").hidden = element("epoch").hidden = !scene.hasGalaxy;
  element("scrub").max = scene.steps;
  element("step").style.minWidth = `${2 * figure(scene.steps, {}).length + 7}ch`;
}

export function showPlayhead({ film, step, playing, live }, canGoLive) {
  const { scene } = film;
  const time = step * scene.timestep;
  const ago = scene.presentTime - time;
  setText("time", duration(time, scene));
  const epoch = `${duration(Math.abs(ago), scene)} ${ago > 0 ? "ago" : "from now"}`;
  setText("epoch", Math.abs(ago) < scene.timestep ? "today" : epoch);
  setText("step", `step ${figure(Math.round(step), {})} of ${figure(scene.steps, {})}`);

  const scrub = element("scrub");
  scrub.value = Math.round(step);
  scrub.style.setProperty("--shown", `${(100 * step) / (scene.steps || 1)}%`);
  scrub.style.setProperty("--held", `${(100 * film.last) / (scene.steps || 1)}%`);
  element("play").setAttribute("aria-label", playing ? "Pause" : "Play");
  element("live").setAttribute("aria-pressed", live);
  element("live").hidden = !canGoLive;
}

export const showBinned = (stars) => setText("binned", `Model, ${figure(Math.round(stars), {})} stars`);
