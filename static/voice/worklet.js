/** On the audio thread: cuts the microphone's sound into overlapping blocks, and says when each began. */

import { Resampler } from "./resampler.js";

/** @type {any} TypeScript has no library for this scope */
const scope = globalThis;

class Blocks extends scope.AudioWorkletProcessor {
  #format;
  #resampler;
  #samples;
  #filled = 0;
  #beganMs = Infinity;

  /** @param {{processorOptions: {rateHz: number, fresh: number, context: number}}} options */
  constructor({ processorOptions: format }) {
    super();
    this.#format = format;
    this.#resampler = new Resampler(scope.sampleRate, format.rateHz);
    this.#samples = new Int16Array(format.fresh + format.context);
  }

  /** @param {Float32Array[][]} inputs */
  process([[input]]) {
    if (!input) return true;
    this.#resampler.push(input, this.#add);
    // This thread runs in bursts and is never early, so the earliest estimate is the best. It has no other clock.
    const ageS = this.#filled / this.#format.rateHz + this.#resampler.delayS;
    this.#beganMs = Math.min(this.#beganMs, Date.now() - 1000 * ageS);
    return true;
  }

  /** @param {number} sample */
  #add = (sample) => {
    this.#samples[this.#filled++] = Math.round(0x7fff * Math.min(Math.max(sample, -1), 1));
    if (this.#filled < this.#samples.length) return;
    this.port.postMessage({ samples: this.#samples, beganMs: this.#beganMs });
    this.#samples.copyWithin(0, this.#format.fresh);
    this.#filled = this.#format.context;
    this.#beganMs = Infinity;
  };
}

scope.registerProcessor("blocks", Blocks);
