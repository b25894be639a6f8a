/** Draws every strip whose runs the server has put in the page. */

import { freshSurface } from "../common/canvas.js";
import { keepDrawn } from "../common/palette.js";
import { drawRuns, drawStrip } from "./strip.js";

for (const canvas of document.querySelectorAll("canvas[data-runs]")) {
  if (!(canvas instanceof HTMLCanvasElement)) continue;
  const runs = JSON.parse(canvas.dataset.runs ?? "[]");
  const endS = Number(canvas.dataset.endS) || 1;
  keepDrawn(canvas, () => {
    if ("axis" in canvas.dataset) return drawStrip(canvas, runs, 0, endS);
    const { context, width, height } = freshSurface(canvas);
    drawRuns(context, { startS: 0, endS, width }, runs, 0, height);
  });
}
