import { contextOf } from "../common/canvas.js";

const CELLS_PER_RADIUS = 3;
const REACH_CELLS = 3 * CELLS_PER_RADIUS;
const LEAST_CELL_PX = 2;
const [COOL, HOT] = [
  [255, 214, 64],
  [190, 20, 60],
];

/**
 * Draw the weighted sum of a Gaussian around each point, scaled to its own peak, over what the canvas shows.
 * @param {CanvasRenderingContext2D} context which may be scaled, but not shifted or turned
 * @param {{x: number, y: number, weight: number}[]} points
 * @param {number} radius the Gaussian's standard deviation, in the points' units
 */
export function drawHeatMap(context, points, radius) {
  const zoom = context.getTransform().a;
  const cell = Math.max(radius / CELLS_PER_RADIUS, LEAST_CELL_PX / zoom);
  const [width, height] = [context.canvas.width, context.canvas.height].map((px) => Math.ceil(px / zoom / cell));
  if (!width || !height) return;
  const heat = new Float32Array(width * height);
  for (const { x, y, weight } of points) {
    const across = bell(x / cell, width);
    for (const [row, down] of bell(y / cell, height)) {
      for (const [column, share] of across) heat[row * width + column] += weight * down * share;
    }
  }
  context.drawImage(coloured(heat, width, height), 0, 0, width * cell, height * cell);
}

/**
 * The cells near a place along one axis, each with the Gaussian's height there.
 * @param {number} place
 * @param {number} count
 */
function bell(place, count) {
  const heights = [];
  for (let at = Math.max(Math.floor(place) - REACH_CELLS, 0); at < Math.min(place + REACH_CELLS, count); at++) {
    heights.push([at, Math.exp(-0.5 * ((at + 0.5 - place) / CELLS_PER_RADIUS) ** 2)]);
  }
  return heights;
}

/**
 * @param {Float32Array} heat
 * @param {number} width
 * @param {number} height
 */
function coloured(heat, width, height) {
  const peak = heat.reduce((most, each) => Math.max(most, each), 0) || 1;
  const image = new ImageData(width, height);
  for (const [index, each] of heat.entries()) {
    const share = each / peak;
    const rgb = COOL.map((cool, channel) => cool + share * (HOT[channel] - cool));
    image.data.set([...rgb, 220 * Math.min(2.5 * share, 1)], 4 * index);
  }
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  contextOf(canvas).putImageData(image, 0, 0);
  return canvas;
}
