// The stars on the histogram's grid, above their counts along the stream and the data's.
import { figure, freshContext, ink, label, roundStep, stroke } from "./drawing.js";
import { DEGREES } from "./sky.js";
import { StarImage } from "./star_image.js";
import { clamp } from "./vectors.js";

const MARGIN = { left: 44, right: 2, gap: 8, bottom: 20 };
const STRIP_SHARE = 0.32;

/** Counts the drawn stars in each bin of lambda, and adds them to the image. */
function binStars({ lambda, beta, bins }, directions, image) {
  const [south, north] = [Math.min(...beta), Math.max(...beta)];
  const [lowest, highest] = [south, north].map((limit) => Math.sin(clamp(limit, -90, 90) / DEGREES));
  const span = lambda[1] - lambda[0];
  const turn = 360 / Math.abs(span);
  const counts = new Float64Array(bins);
  for (let at = 0; at < directions.length; at += 3) {
    const z = directions[at + 2];
    if (!(z >= lowest && z <= highest)) continue;
    let along = (Math.atan2(directions[at + 1], directions[at]) * DEGREES - lambda[0]) / span;
    if (along < 0) along += turn;
    else if (along >= 1) along -= turn;
    if (!(along >= 0 && along < 1)) continue;
    ++counts[Math.floor(along * bins)];
    image.add(along, (north - Math.asin(z) * DEGREES) / (north - south));
  }
  return counts;
}

/** What one drawn star counts for: the stars that it stands for, or with data, the data's of the same mass. */
function starWeight({ stars, drawnStars, stellarMass, data }) {
  const byMass = data && data.starMass > 0 && stellarMass > 0;
  return (byMass ? stellarMass / data.starMass : stars) / Math.max(drawnStars, 1);
}

/**
 * It is fixed for the run, so that the model is seen to grow. It is linear for data of even height, and else
 * logarithmic, since a dwarf has a hundred times the stars of its stream. `share` maps a count to 0..1.
 */
function countScale(scene) {
  const heights = scene.data ? scene.data.bins.map((bin) => bin.count + bin.error).sort((a, b) => a - b) : [];
  const ceiling = 1.25 * (heights[heights.length - 1] || scene.stars);
  if (ceiling < 20 * heights[Math.floor(heights.length / 2)]) {
    const rise = roundStep(ceiling / 2);
    const ticks = Array.from({ length: Math.ceil((0.93 * ceiling) / rise) }, (_, i) => i * rise);
    return { ticks, share: (count) => count / ceiling };
  }
  const knee = Math.min(3, ceiling / 100);
  const decades = Array.from({ length: Math.max(Math.floor(Math.log10(ceiling)), 0) }, (_, i) => 10 ** (i + 1));
  return { ticks: [0, ...decades], share: (count) => Math.asinh(count / knee) / Math.asinh((1.5 * ceiling) / knee) };
}

export class Histogram {
  constructor(canvas) {
    this.canvas = canvas;
    this.stars = new StarImage();
  }

  /** Returns how many of the run's stars are on the grid. */
  draw(scene, directions) {
    const { canvas, stars } = this;
    const context = freshContext(canvas);
    const width = canvas.clientWidth - MARGIN.left - MARGIN.right;
    const stripHeight = Math.round(STRIP_SHARE * canvas.clientHeight);
    stars.clear(width, stripHeight);
    const counts = binStars(scene.grid, directions, stars);
    const weight = starWeight(scene);

    const data = scene.data ? scene.data.bins : [];
    const scale = countScale(scene);
    const top = stripHeight + MARGIN.gap;
    const bottom = canvas.clientHeight - MARGIN.bottom;
    const x = (along) => MARGIN.left + along * width;
    const y = (count) => bottom - (bottom - top) * clamp(scale.share(count), 0, 1);

    context.fillStyle = ink("night");
    context.fillRect(MARGIN.left, 0, width, stripHeight);
    this.drawAxes(context, scene.grid, { x, y, ticks: scale.ticks, stripHeight });
    stars.paint(context, MARGIN.left, 0, scene.drawnStars, 1.3);

    const pitch = width / counts.length;
    const inset = pitch > 5 ? 1 : 0;
    const shade = context.createLinearGradient(0, top, 0, bottom);
    shade.addColorStop(0, "#ffb45e90");
    shade.addColorStop(1, "#e8702a20");
    counts.forEach((count, i) => {
      if (count === 0) return;
      const [left, level] = [x(i / counts.length) + inset, y(weight * count)];
      context.fillStyle = shade;
      context.fillRect(left, level, pitch - 2 * inset, bottom - level);
      context.fillStyle = ink("star");
      if (level > top) context.fillRect(left, level - 0.75, pitch - 2 * inset, 1.5);
    });
    data.forEach(({ count, error, used }, i) => {
      const middle = x((i + 0.5) / data.length);
      const colour = ink(used ? "data" : "muted");
      stroke(context, [[middle, y(count - error)], [middle, y(count + error)]], colour, 0.8);
      context.beginPath();
      context.arc(middle, y(count), clamp(pitch / 4, 1, 2.6), 0, 2 * Math.PI);
      context.fillStyle = colour;
      context.fill();
    });
    return (counts.reduce((a, b) => a + b) * scene.stars) / Math.max(scene.drawnStars, 1);
  }

  drawAxes(context, { lambda, beta }, { x, y, ticks, stripHeight }) {
    const muted = ink("muted");
    const edge = MARGIN.left - 8;
    label(context, `${figure(Math.max(...beta))}°`, [edge, 6], muted, "right");
    label(context, "β", [edge, stripHeight / 2], muted, "right");
    label(context, `${figure(Math.min(...beta))}°`, [edge, stripHeight - 6], muted, "right");

    for (const count of ticks) {
      const level = Math.round(y(count)) + 0.5;
      stroke(context, [[x(0), level], [x(1), level]], muted, count === 0 ? 0.45 : 0.12);
      label(context, figure(count, { notation: "compact" }), [edge, level], muted, "right");
    }

    const span = lambda[1] - lambda[0];
    const run = roundStep((Math.abs(span) * 130) / Math.max(x(1) - x(0), 130));
    const below = y(0) + 12;
    label(context, "Λ", [x(1), below], muted, "right");
    for (let k = Math.ceil(Math.min(...lambda) / run); k * run <= Math.max(...lambda); ++k) {
      const place = Math.round(x((k * run - lambda[0]) / span)) + 0.5;
      stroke(context, [[place, 0], [place, stripHeight]], muted, 0.12);
      if (place < x(1) - 28) label(context, `${figure(k * run)}°`, [place, below], muted);
    }
  }
}
