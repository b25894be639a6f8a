/** The action units that are present in one frame, in plain words. */

import { find, pageData, showText, withText } from "../common/dom.js";
import { capitalised } from "../common/words.js";

/** @type {Record<string, string>} */
const SIDES = { L: ", their left", R: ", their right", "": "" };

export class UnitList {
  #list = find("#action-units dl", HTMLElement);
  #instead = find("#action-units .instead", HTMLElement);
  /** @type {Record<string, {name: string, words: string}>} by number */
  #units = pageData("units");

  /** @param {import("../timelines/evidence.js").Reading} reading */
  show(reading) {
    const code = reading.action_units ?? "";
    const items = [...code.matchAll(/([LR]?)([1-9]\d?)/g)].flatMap(([, side, number]) => {
      const { name, words } = this.#units[number];
      return [
        withText("dt", `${capitalised(words)}${SIDES[side]} (${number})`),
        withText("dd", reading[name].toFixed(1)),
      ];
    });
    this.#list.replaceChildren(...items);
    showText(this.#instead, items.length ? null : code ? "None" : "Not measured");
  }
}
