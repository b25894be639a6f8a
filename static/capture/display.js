/** Everything on the recording page that changes with the frames. */

import { contextOf, throttled } from "../common/canvas.js";
import { find, setText, showText } from "../common/dom.js";
import { keepDrawn } from "../common/palette.js";
import { Evidence } from "../timelines/evidence.js";
import { traceOutline } from "../timelines/outline.js";
import { drawStrip } from "../timelines/strip.js";

const WINDOW_S = 30;
const RATE_WINDOW_S = 2;
const PANEL_EVERY_MS = 100; // faster than this, words and numbers cannot be read

export class Display {
  #outline = find("#outline", HTMLCanvasElement);
  #strip = find("#strip", HTMLCanvasElement);
  #prompt = find("#prompt", HTMLElement);
  #progress = find("#neutral-progress", HTMLProgressElement);
  #evidence = new Evidence();
  /** @type {import("../timelines/strip.js").Run[]} */
  #runs = [];
  /** @type {number[]} */
  #recentTimesS = [];
  /** @type {string | null} */
  #advice = null;
  #isHeld = false;
  #panelAtMs = 0;

  #drawStrip = throttled(() => {
    const endS = Math.max(this.#runs.at(-1)?.[1] ?? 0, WINDOW_S);
    drawStrip(this.#strip, this.#runs, endS - WINDOW_S, endS);
  });

  constructor() {
    keepDrawn(this.#strip, this.#drawStrip);
  }

  /**
   * Say why nothing is being read, until `release`.
   * @param {string} headline
   * @param {string} text
   */
  hold(headline, text) {
    this.#isHeld = true;
    this.#evidence.showNone(headline, text);
    this.#showPrompt(text, null);
    contextOf(this.#outline).reset();
  }

  release() {
    this.#isHeld = false;
    this.#showPrompt(null, null);
  }

  /**
   * @param {import("./protocol.js").Sighting} sighting
   * @param {Record<string, number>} curves
   * @param {{width: number, height: number}} size
   */
  showSighting({ outline, advice }, curves, { width, height }) {
    this.#advice = advice;
    if (this.#outline.width !== 2 * width) this.#outline.width = 2 * width;
    if (this.#outline.height !== 2 * height) this.#outline.height = 2 * height;
    const context = contextOf(this.#outline);
    context.reset();
    if (!outline || this.#isHeld) return;
    context.setTransform(2, 0, 0, 2, 1, 1);
    traceOutline(context, curves, outline);
    context.strokeStyle = "#8ff0ff";
    context.stroke();
  }

  /**
   * @param {import("../timelines/evidence.js").Reading} reading
   * @param {import("./protocol.js").ReadingReply} reply
   * @param {number} skipped
   */
  showReading(reading, { taking_neutral: taking, neutral_doubt: doubt }, skipped) {
    this.#remember(reading);
    if (this.#isHeld || performance.now() - this.#panelAtMs < PANEL_EVERY_MS) return;
    this.#panelAtMs = performance.now();
    this.#drawStrip();
    this.#evidence.show(reading);
    if (taking && ["ok", "no_neutral"].includes(reading.status)) {
      const again = taking.problem ? `Once more, because ${taking.problem}. ` : "";
      this.#showPrompt(`${again}Relax your face and hold still. ${this.#advice ?? ""}`, taking.progress);
    } else {
      this.#showPrompt(this.#advice, null);
    }
    const warning = doubt && `The neutral is doubted: ${doubt}. Relax your face and retake it.`;
    showText(find("#neutral-doubt", HTMLElement), warning);
    this.#showRate(skipped);
  }

  /** @param {import("../timelines/evidence.js").Reading} reading */
  #remember({ time_s: timeS, interval_s: intervalS, status, expression }) {
    const label = status === "ok" ? expression : status;
    const last = this.#runs.at(-1);
    if (last && intervalS && last[2] === label) last[1] = timeS;
    else this.#runs.push([timeS - intervalS, timeS, label]);
    while (this.#runs[0][1] < timeS - WINDOW_S) this.#runs.shift();
    this.#recentTimesS = [...this.#recentTimesS.filter((each) => each > timeS - RATE_WINDOW_S), timeS];
  }

  /** @param {number} skipped */
  #showRate(skipped) {
    const times = this.#recentTimesS;
    const spanS = times[times.length - 1] - times[0];
    if (spanS <= 0) return;
    const rate = `${Math.round((times.length - 1) / spanS)} frames a second`;
    setText(find("#rate", HTMLElement), skipped ? `${rate}, ${skipped} skipped` : rate);
  }

  /**
   * @param {string | null} text
   * @param {number | null} progress
   */
  #showPrompt(text, progress) {
    this.#prompt.hidden = !text;
    setText(find("#prompt-text", HTMLElement), text ?? "");
    this.#progress.hidden = progress === null;
    this.#progress.value = progress ?? 0;
  }
}
