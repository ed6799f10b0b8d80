// The LMC, and any other part of the field that moves.
import { mix } from "./vectors.js";

export const perturberName = (perturber, index) => (perturber.isLmc ? "LMC" : `Perturber ${index + 1}`);

/** Its path has a point every `stride` steps, and one at the run's last. */
export function perturberAt({ path, stride }, step, lastStep) {
  const i = Math.floor(step / stride);
  if (i + 1 >= path.length) return path[path.length - 1];
  return mix(path[i], path[i + 1], (step - i * stride) / Math.min(stride, lastStep - i * stride));
}
