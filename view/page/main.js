// Joins the feed, the controls and the pictures. It draws only when something has changed.
import { Camera } from "./camera.js";
import { Feed } from "./feed.js";
import { listenForGestures } from "./gestures.js";
import { drawGuides } from "./guides.js";
import { Histogram } from "./histogram.js";
import { Playhead } from "./playhead.js";
import { element, setText, showBinned, showPlayhead, showScene, showStatus } from "./readouts.js";
import { starDirections } from "./sky.js";
import { SkyMap } from "./sky_map.js";
import { Space } from "./space.js";

/** Without a GPU, a picture takes cores from the run. So it then rests this many times as long as it draws. */
const SOFTWARE_REST = 40;
const LONGEST_REST_MS = 4000;
const SOFTWARE_POLL_MS = 1000;

const feed = new Feed(JSON.parse(element("recording").textContent), onNews);
const layers = { stars: true, dark: true, galaxy: true, orbits: true };
const skyMap = new SkyMap(element("map"));
const histogram = new Histogram(element("histogram"));
let space = null;
let spaceFault = "";
let playhead = null;
let camera = null;

/** The step and the frames that the pictures show, and whether a control has changed since. */
let drawn = {};
let touched = true;
let lastTick = 0;
let restUntil = 0;
let tickIsDue = false;

const aspect = () => element("stage").clientWidth / (element("stage").clientHeight || 1);
const isOver = () => feed.status.finished || !feed.connected;

function openSpace() {
  try {
    space = new Space(element("space"));
    if (space.isSoftware) feed.pollMs = SOFTWARE_POLL_MS;
  } catch (error) {
    spaceFault = `The bodies cannot be drawn: ${error.message}.`;
  }
}

/** A finished run plays from its start, and any other is joined where it is. */
function show(film) {
  const over = isOver();
  const prefersStill = matchMedia("(prefers-reduced-motion: reduce)").matches;
  playhead = new Playhead(film, (over && !prefersStill) || playhead ? film.first : film.last, !over);
  showScene(film.scene);
  camera = camera || new Camera(film, aspect());
  setText("notice", spaceFault);
}

/** A paused picture stays when a bundle moves on to its next run. */
function onNews() {
  showStatus(feed);
  const isHeld = playhead && !playhead.playing && playhead.step < playhead.film.scene.steps;
  if (feed.film && !isHeld && (!playhead || playhead.film !== feed.film)) show(feed.film);
  requestTick();
}

function requestTick() {
  if (tickIsDue || !playhead) return;
  tickIsDue = true;
  requestAnimationFrame(tick);
}

function draw(bodiesMoved) {
  const { film, step } = playhead;
  if (bodiesMoved) film.seek(step);
  const guides = element("guides");
  const pose = camera.pose(film.centre, guides.clientWidth, guides.clientHeight);
  if (space) space.draw(film, step, pose, layers);
  drawGuides(guides, film, step, pose, layers);
  if (!bodiesMoved || element("sky").hidden) return;
  const directions = starDirections(film);
  skyMap.draw(film.scene, step, directions);
  if (film.scene.grid) showBinned(histogram.draw(film.scene, directions));
}

function tick(now) {
  tickIsDue = false;
  if (now < restUntil && !touched) return; // the next news wakes it
  const seconds = lastTick > 0 ? (now - lastTick) / 1000 : 1 / 60;
  const { film } = playhead;
  playhead.advance(Math.min(seconds, LONGEST_REST_MS / 1000), isOver());
  const gliding = camera.glide(seconds, film, aspect());
  const { from, to } = film.around(playhead.step);
  const bodiesMoved = playhead.step !== drawn.step || from !== drawn.from || to !== drawn.to;
  const changed = bodiesMoved || gliding || touched;
  if (changed) {
    const start = performance.now();
    draw(bodiesMoved);
    drawn = { step: playhead.step, from, to };
    if (space && space.isSoftware) {
      space.finish();
      const rests = playhead.playing && !isOver();
      restUntil = rests ? now + Math.min(SOFTWARE_REST * (performance.now() - start), LONGEST_REST_MS) : 0;
    }
    requestTick();
  }
  touched = false;
  lastTick = changed ? now : 0;
  showPlayhead(playhead, !isOver());
  element("follow").setAttribute("aria-pressed", camera.following);
}

/** Wraps what a control does, once there is something to control. */
function control(action) {
  return (...details) => {
    if (!playhead) return;
    action(...details);
    touched = true;
    onNews();
  };
}

function connectControls() {
  const togglePlaying = control(() => playhead.toggle(isOver()));
  const toggleFollowing = control(() => camera.toggleFollowing());
  element("play").addEventListener("click", togglePlaying);
  element("follow").addEventListener("click", toggleFollowing);
  element("live").addEventListener("click", control(() => playhead.goLive()));
  element("scrub").addEventListener("input", control((event) => playhead.scrubTo(event.target.valueAsNumber)));
  for (const layer of Object.keys(layers)) {
    const toggle = () => element(layer).setAttribute("aria-pressed", (layers[layer] = !layers[layer]));
    element(layer).addEventListener("click", control(toggle));
  }
  listenForGestures(
    element("guides"),
    control((right, down) => camera.turn(right, down)),
    control((factor) => camera.magnify(factor)),
  );
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "f" || event.key === "F") toggleFollowing();
    if (event.key === " " && event.target.tagName !== "BUTTON") togglePlaying();
  });

  const redraw = control(() => (drawn = {}));
  new ResizeObserver(redraw).observe(element("stage"));
  element("space").addEventListener("webglcontextlost", (event) => event.preventDefault());
  element("space").addEventListener("webglcontextrestored", () => {
    openSpace();
    redraw();
  });
}

openSpace();
connectControls();
feed.run();
