/** The microphone's level and problems, and taking the speaker's own voice. */

import { find, setText } from "../common/dom.js";

export class VoiceControls {
  ownVoiceButton = find("#own-voice", HTMLButtonElement);
  retryButton = find("#microphone-retry", HTMLButtonElement);
  #level = find("#level", HTMLMeterElement);

  /** @param {Int16Array} samples */
  showLevel(samples) {
    const peak = samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), 1);
    this.#level.value = 20 * Math.log10(peak / 0x7fff);
  }

  /** @param {string | null} problem */
  showProblem(problem) {
    find("#microphone-problem", HTMLElement).hidden = !problem;
    setText(find("#microphone-problem-text", HTMLElement), problem ?? "");
    find("#microphone", HTMLElement).hidden = Boolean(problem);
  }

  hide() {
    for (const id of ["#microphone", "#microphone-problem"]) find(id, HTMLElement).hidden = true;
  }

  /** @param {"taking" | "known" | null} state */
  showOwnVoice(state) {
    for (const each of document.querySelectorAll("[data-own-voice]")) {
      each.toggleAttribute("hidden", each.getAttribute("data-own-voice") !== (state ?? "unknown"));
    }
  }
}
