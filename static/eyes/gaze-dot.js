/** The live dot at the place on the screen where the person looks. */

import { find } from "../common/dom.js";

export class GazeDot {
  #dot = find("#gaze-dot", HTMLElement);
  #wanted = find("#show-gaze", HTMLInputElement);

  constructor() {
    this.#wanted.onchange = () => this.hide();
  }

  /** @param {import("../timelines/evidence.js").Reading} reading */
  show({ gaze_x_px: xPx, gaze_y_px: yPx, gaze_validity: validity }) {
    this.#dot.hidden = !this.#wanted.checked || typeof xPx !== "number";
    if (this.#dot.hidden) return;
    this.#dot.style.translate = `${xPx}px ${yPx}px`;
    this.#dot.classList.toggle("lowered", validity === "lowered");
  }

  hide() {
    this.#dot.hidden = true;
  }
}
