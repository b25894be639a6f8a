/** The stylesheet's colours, and the patterns made of them, for canvases. */

import { contextOf } from "./canvas.js";

const STRIPE_PX = 5;
const VALUE_COLOURS = 5;
const darkScheme = matchMedia("(prefers-color-scheme: dark)");

/** @type {Map<string, string>} */
const colours = new Map();
/** @type {Map<string, string | CanvasPattern>} */
const fills = new Map();

darkScheme.addEventListener("change", () => {
  colours.clear();
  fills.clear();
});

/**
 * Redraw a canvas now, and whenever its size or the colour scheme changes.
 * @param {HTMLCanvasElement} canvas
 * @param {() => void} draw
 */
export function keepDrawn(canvas, draw) {
  new ResizeObserver(draw).observe(canvas);
  darkScheme.addEventListener("change", draw);
}

/**
 * @param {string} token a design token's name, without its dashes
 * @returns {string} empty if there is no such token
 */
export function colour(token) {
  const value = colours.get(token) ?? getComputedStyle(document.body).getPropertyValue(`--${token}`);
  colours.set(token, value);
  return value;
}

/**
 * One expression is its colour, doubt is stripes of its candidates, unknown is dotted, and a status is hatched.
 * @param {string} label
 */
export function fillFor(label) {
  const fill = fills.get(label) ?? makeFill(label);
  fills.set(label, fill);
  return fill;
}

/**
 * Return the fills of one lane, in which each label that is neither an answer nor a status takes the next plain colour.
 * @param {string[]} statuses
 * @returns {(label: string) => string | CanvasPattern}
 */
export function laneFills(statuses) {
  /** @type {string[]} */
  const values = [];
  return (label) => {
    if (statuses.includes(label) || colour(label.split("|")[0])) return fillFor(label);
    if (!values.includes(label)) values.push(label);
    return colour(`value-${values.indexOf(label) % VALUE_COLOURS}`);
  };
}

/** @param {string} label */
function makeFill(label) {
  if (label === "unknown") {
    return pattern(5, 0, (tile) => {
      paint(tile, colour("unknown"), 0, 0, 5, 5);
      paint(tile, "#fff", 2, 2, 1, 1);
    });
  }
  const candidates = label.split("|").map(colour);
  if (!candidates[0]) return pattern(6, -45, (tile) => paint(tile, colour("muted"), 0, 0, 0.6, 6));
  if (candidates.length === 1) return candidates[0];
  const side = STRIPE_PX * candidates.length;
  return pattern(side, 45, (tile) => {
    for (const [index, stripe] of candidates.entries()) paint(tile, stripe, index * STRIPE_PX, 0, STRIPE_PX, side);
  });
}

/**
 * @param {number} side
 * @param {number} angleDeg
 * @param {(tile: CanvasRenderingContext2D) => void} draw
 */
function pattern(side, angleDeg, draw) {
  const tile = contextOf(Object.assign(document.createElement("canvas"), { width: side, height: side }));
  draw(tile);
  const made = /** @type {CanvasPattern} */ (tile.createPattern(tile.canvas, "repeat"));
  made.setTransform(new DOMMatrix().rotate(angleDeg));
  return made;
}

/**
 * @param {CanvasRenderingContext2D} tile
 * @param {string} fill
 * @param {[number, number, number, number]} rectangle
 */
function paint(tile, fill, ...rectangle) {
  tile.fillStyle = fill;
  tile.fillRect(...rectangle);
}
