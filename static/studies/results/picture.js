/** The heat map over a picture, and the drawing of a new area on it. */

import { freshSurface } from "../../common/canvas.js";
import { find, pageData } from "../../common/dom.js";
import { keepDrawn } from "../../common/palette.js";
import { drawHeatMap } from "../../eyes/heat-map.js";

const FIELDS = { left: "x", top: "y", width: "width", height: "height" };
const LEAST_BLUR = 0.015;

/** @param {HTMLCanvasElement} canvas */
export function showHeat(canvas) {
  /** @type {{error: number, points: {x: number, y: number, weight: number}[]}} in shares of the picture */
  const { error, points } = pageData("heat");
  keepDrawn(canvas, () => {
    const { context, width, height } = freshSurface(canvas);
    const placed = points.map(({ x, y, weight }) => ({ x: x * width, y: y * height, weight }));
    if (width) drawHeatMap(context, placed, Math.max(error / 2, LEAST_BLUR) * width);
  });
}

/**
 * Dragging fills in the form, and the form is what is drawn, so the keyboard does as well as the pointer.
 * @param {HTMLElement} picture
 * @param {HTMLFormElement} form
 */
export function offerDrawing(picture, form) {
  const field = (/** @type {string} */ name) => find(`[name=${name}]`, HTMLInputElement, form);
  /** @type {number[] | null} */
  let corner = null;

  function draw() {
    for (const [name, attribute] of Object.entries(FIELDS)) {
      find("#draft", SVGRectElement).setAttribute(attribute, `${Math.max(field(name).valueAsNumber || 0, 0)}%`);
    }
  }

  /** @param {PointerEvent} event */
  function percentsAt(event) {
    const { left, top, width, height } = picture.getBoundingClientRect();
    const shares = [(event.clientX - left) / width, (event.clientY - top) / height];
    return shares.map((share) => Math.round(100 * Math.min(Math.max(share, 0), 1)));
  }

  form.addEventListener("input", draw);
  picture.addEventListener("pointerdown", (event) => {
    picture.setPointerCapture(event.pointerId);
    corner = percentsAt(event);
  });
  picture.addEventListener("pointermove", (event) => {
    if (!corner) return;
    const [[fromX, fromY], [x, y]] = [corner, percentsAt(event)];
    const values = [Math.min(fromX, x), Math.min(fromY, y), Math.abs(x - fromX), Math.abs(y - fromY)];
    for (const [place, name] of Object.keys(FIELDS).entries()) field(name).valueAsNumber = values[place];
    draw();
  });
  picture.addEventListener("lostpointercapture", () => {
    corner = null;
    field("name").focus({ preventScroll: true });
  });
}
