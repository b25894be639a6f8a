/** Draws answers along a time axis. */

import { freshSurface } from "../common/canvas.js";
import { colour, fillFor } from "../common/palette.js";
import { clock, plain } from "../common/words.js";

/** @typedef {[startS: number, endS: number, label: string]} Run */
/** @typedef {{startS: number, endS: number, width: number}} Scale */

const AXIS_HEIGHT = 20;
const TICK_STEPS_S = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200];

/**
 * @param {Scale} scale
 * @param {number} timeS
 */
export function xOf({ startS, endS, width }, timeS) {
  return ((timeS - startS) / (endS - startS)) * width;
}

/**
 * Fill a canvas with runs and, below them, their axis.
 * @param {HTMLCanvasElement} canvas
 * @param {Run[]} runs
 * @param {number} startS
 * @param {number} endS
 */
export function drawStrip(canvas, runs, startS, endS) {
  const { context, width, height } = freshSurface(canvas);
  const scale = { startS, endS, width };
  drawRuns(context, scale, runs, 0, height - AXIS_HEIGHT);
  drawAxis(context, scale, height - AXIS_HEIGHT);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Scale} scale
 * @param {Run[]} runs
 * @param {number} top
 * @param {number} height
 * @param {typeof fillFor} [fillOf]
 */
export function drawRuns(context, scale, runs, top, height, fillOf = fillFor) {
  for (const [startS, endS, label] of runs) {
    const left = Math.max(Math.round(xOf(scale, startS)), 0);
    const right = Math.min(Math.round(xOf(scale, endS)), scale.width);
    if (right <= left) continue;
    context.fillStyle = fillOf(label);
    context.fillRect(left, top, right - left, height);
    if (right - left > 30) drawTag(context, plain(label), left, right, top + height / 2);
  }
}

/**
 * Write a label between two edges if it fits, so that colour is never the only cue.
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {number} left
 * @param {number} right
 * @param {number} middle
 */
export function drawTag(context, text, left, right, middle) {
  const width = context.measureText(text).width + 8;
  if (width + 2 > right - left) return;
  context.fillStyle = colour("card");
  context.beginPath();
  context.roundRect((left + right - width) / 2, middle - 8, width, 16, 3);
  context.fill();
  context.fillStyle = colour("ink");
  context.textAlign = "center";
  context.fillText(text, (left + right) / 2, middle + 1);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Scale} scale
 * @param {number} top
 */
export function drawAxis(context, scale, top) {
  const leastS = ((scale.endS - scale.startS) * 70) / scale.width;
  const stepS = TICK_STEPS_S.find((step) => step >= leastS) ?? 21600;
  context.textAlign = "left";
  context.fillStyle = colour("muted");
  context.fillRect(0, top, scale.width, 1);
  for (let tick = Math.max(Math.ceil(scale.startS / stepS), 0); tick * stepS <= scale.endS; tick++) {
    const x = Math.round(xOf(scale, tick * stepS));
    context.fillRect(x, top, 1, 6);
    if (x < scale.width - 40) context.fillText(clock(tick * stepS, stepS < 1 ? 1 : 0), x + 3, top + 12);
  }
}
