import { colour } from "../common/palette.js";

/** @param {number} durationS */
export function fixationRadius(durationS) {
  return Math.min(Math.max(16 * Math.sqrt(durationS), 10), 28);
}

/**
 * Draw fixations as numbered discs, larger for longer, joined in their order.
 * @param {CanvasRenderingContext2D} context
 * @param {{x: number, y: number, weight: number}[]} points whose weights are their durations in seconds
 */
export function drawScanPath(context, points) {
  Object.assign(context, { strokeStyle: colour("accent"), lineWidth: 1.5, textAlign: "center" });
  context.beginPath();
  for (const { x, y } of points) context.lineTo(x, y);
  context.stroke();
  for (const [index, { x, y, weight }] of points.entries()) {
    context.beginPath();
    context.arc(x, y, fixationRadius(weight), 0, 2 * Math.PI);
    context.fillStyle = colour("card");
    context.fill();
    context.stroke();
    context.fillStyle = colour("ink");
    context.fillText(String(index + 1), x, y + 1);
  }
}
