/** Changes a stream's sample rate with a windowed sinc, which keeps what the new rate cannot hold from folding in. */

const ZERO_CROSSINGS = 12; // on each side
const CUTOFF = 0.8; // of the lower Nyquist frequency: the filter needs the rest to reach its floor
const PHASES = 256;

export class Resampler {
  #step;
  #kernels;
  /** the latest input, twice over, so that a kernel's span never wraps around */
  #ring;
  #oldest = 0;
  /** input samples from the ring's centre to the next output */
  #ahead = 1;

  /**
   * @param {number} fromHz
   * @param {number} toHz
   */
  constructor(fromHz, toHz) {
    this.#step = fromHz / toHz;
    const band = CUTOFF / Math.max(this.#step, 1);
    const reach = Math.ceil(ZERO_CROSSINGS / band);
    this.delayS = reach / fromHz;
    this.#ring = new Float32Array(4 * reach);
    this.#kernels = Array.from({ length: PHASES }, (_, phase) =>
      Float32Array.from({ length: 2 * reach }, (_, tap) => weight(tap + 1 - reach - phase / PHASES, band, reach)),
    );
  }

  /**
   * @param {Float32Array} input
   * @param {(sample: number) => void} emit
   */
  push(input, emit) {
    const ring = this.#ring;
    const taps = ring.length / 2;
    for (const sample of input) {
      ring[this.#oldest] = ring[this.#oldest + taps] = sample;
      this.#oldest = (this.#oldest + 1) % taps;
      for (this.#ahead--; this.#ahead < 1; this.#ahead += this.#step) {
        const kernel = this.#kernels[Math.floor(this.#ahead * PHASES)];
        let sum = 0;
        for (let tap = 0; tap < taps; tap++) sum += kernel[tap] * ring[this.#oldest + tap];
        emit(sum);
      }
    }
  }
}

/**
 * A low-pass under a Blackman window.
 * @param {number} distance in input samples
 * @param {number} band the share of the input's band that passes
 * @param {number} reach
 */
function weight(distance, band, reach) {
  const angle = Math.PI * distance;
  const taper = 0.42 + 0.5 * Math.cos(angle / reach) + 0.08 * Math.cos((2 * angle) / reach);
  return taper * (angle ? Math.sin(band * angle) / angle : band);
}
