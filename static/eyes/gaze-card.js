/** The session page's card of calibrations, and of the fixations in the timeline's visible span. */

import { freshSurface, throttled } from "../common/canvas.js";
import { find, setText, withText } from "../common/dom.js";
import { colour, keepDrawn } from "../common/palette.js";
import { goButton } from "../timelines/review/event-table.js";
import { lastAtOrBefore } from "../timelines/review/search.js";
import { errorInWords } from "./figures.js";
import { drawHeatMap } from "./heat-map.js";
import { drawScanPath, fixationRadius } from "./scan-path.js";

/** @typedef {import("../timelines/review/server.js").TimedEvent} TimedEvent */

const MOST_NUMBERED = 100;
const ROUNDING_S = 0.001;
const LEAST_BLUR = 0.015; // of the screen's width, so that a very accurate calibration still leaves a map to see

export class GazeCard {
  #card = find("#gaze", HTMLElement);
  #base = find("#gaze-base", HTMLCanvasElement);
  #overlay = find("#gaze-overlay", HTMLCanvasElement);
  #asHeat = find("#gaze-as-heat", HTMLInputElement);
  /** @type {TimedEvent[]} */
  #visible = [];
  #calibrations;
  #fixations;
  #view;

  /**
   * @param {import("../timelines/review/view.js").View} view
   * @param {TimedEvent[]} events in order of onset, with at least one calibration
   */
  constructor(view, events) {
    this.#view = view;
    this.#calibrations = events.filter(({ kind }) => kind === "calibration");
    this.#fixations = events.filter(({ kind }) => kind === "fixation");
    this.#card.hidden = false;
    find("#gaze-map", HTMLElement).hidden = !this.#fixations.length;
    find("#no-fixations", HTMLElement).hidden = this.#fixations.length > 0;
    find("tbody", HTMLElement, this.#card).append(...this.#calibrations.map(rowOf));
    const draw = throttled(() => this.#draw());
    view.addEventListener("span", draw);
    view.addEventListener(
      "time",
      throttled(() => this.#drawCurrent()),
    );
    this.#card.onchange = draw;
    keepDrawn(this.#base, draw);
  }

  #draw() {
    const { startS, endS } = this.#view;
    this.#visible = this.#fixations.filter((each) => each.onset_s < endS && each.onset_s + each.duration_s > startS);
    const screen = this.#calibrationAt(this.#visible[0]?.onset_s ?? endS);
    find(".screen", HTMLElement, this.#card).style.setProperty(
      "--shape",
      String(screen.screen_width_px / screen.screen_height_px),
    );
    const { context, width, height } = freshSurface(this.#base);
    const points = this.#visible.map((fixation) => this.#pointOf(fixation, width, height));
    if (this.#asHeat.checked) {
      const meanError = points.reduce((sum, { error }) => sum + error / points.length, 0);
      drawHeatMap(context, points, Math.max(meanError, LEAST_BLUR * width));
    } else {
      drawScanPath(context, points.slice(0, MOST_NUMBERED));
    }
    setText(find("#gaze-caption", HTMLElement), this.#caption());
    this.#drawCurrent();
  }

  /** The circle of error goes round the fixation at the playhead. Between fixations it waits in a corner, as a scale. */
  #drawCurrent() {
    const { context, width, height } = freshSurface(this.#overlay);
    const { timeS } = this.#view;
    const latest = this.#visible[lastAtOrBefore(this.#visible, timeS, (each) => each.onset_s)];
    const fixation = latest ?? this.#visible[0];
    if (!fixation) return;
    const { x, y, weight, error } = this.#pointOf(fixation, width, height);
    const isCurrent = latest && timeS <= latest.onset_s + latest.duration_s;
    if (isCurrent) {
      Object.assign(context, { strokeStyle: colour("ink"), lineWidth: 4 });
      context.stroke(circle(x, y, fixationRadius(weight)));
    }
    context.save();
    Object.assign(context, { strokeStyle: colour("ink"), lineWidth: 1.5 });
    context.setLineDash([5, 4]);
    context.stroke(isCurrent ? circle(x, y, error) : circle(error + 6, height - error - 6, error));
    context.restore();
  }

  #caption() {
    const count = this.#visible.length;
    if (!count) return "No fixation in the timeline’s visible span.";
    const resolutionS = this.#visible.reduce((most, { details }) => Math.max(most, details.resolution_s), 0);
    const isCut = count > MOST_NUMBERED && !this.#asHeat.checked;
    return (
      `${count} fixation${count === 1 ? "" : "s"} in the timeline’s visible span. ` +
      `Timing resolution: ${Math.round(1000 * resolutionS)} ms, the time between frames.` +
      (isCut ? ` The first ${MOST_NUMBERED} are drawn: zoom in for the rest.` : "")
    );
  }

  /**
   * A fixation and its calibration's error, on a canvas that stands for that calibration's screen.
   * @param {TimedEvent} fixation
   * @param {number} width
   * @param {number} height
   */
  #pointOf({ onset_s: onsetS, duration_s: weight, details }, width, height) {
    const calibration = this.#calibrationAt(onsetS);
    const [across, down] = [width / calibration.screen_width_px, height / calibration.screen_height_px];
    return { x: across * details.x_px, y: down * details.y_px, weight, error: across * calibration.accuracy_px };
  }

  /**
   * A calibration takes over at its end: while its dot is shown, the one before still holds.
   * @param {number} timeS
   */
  #calibrationAt(timeS) {
    const place = lastAtOrBefore(this.#calibrations, timeS + ROUNDING_S, (each) => each.onset_s + each.duration_s);
    return this.#calibrations[Math.max(place, 0)].details;
  }
}

/** @param {TimedEvent} calibration */
function rowOf({ onset_s: onsetS, label, details }) {
  const row = document.createElement("tr");
  row.insertCell().append(goButton(onsetS));
  const verdict = details.reason ? `${label}: ${details.reason}` : label;
  row.append(Object.assign(withText("td", verdict), { className: "answer" }));
  const figures = [
    errorInWords(details.accuracy_deg, details.accuracy_px),
    errorInWords(details.precision_deg, details.precision_px),
    `${details.screen_width_px} × ${details.screen_height_px} px`,
  ];
  row.append(...figures.map((text) => Object.assign(withText("td", text), { className: "number" })));
  return row;
}

/**
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 */
function circle(x, y, radius) {
  const path = new Path2D();
  path.arc(x, y, radius, 0, 2 * Math.PI);
  return path;
}
