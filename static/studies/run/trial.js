/** One trial of listening. A silent one is a sound of zeros, so that nothing else about it differs. */

import { Sound } from "./sound.js";

const FADE_S = 0.05;
const CHANNELS = { left: [0], right: [1], both: [0, 1], "": [] };

export class Trial extends Sound {
  /**
   * @param {AudioContext} speakers
   * @param {import("./script.js").Item} item
   * @param {AudioBuffer} [file] at the speakers' rate
   */
  constructor(speakers, { frequency_hz: frequencyHz, duration_s: durationS, level_db: levelDb, side }, file) {
    const rateHz = speakers.sampleRate;
    const wave = file ? normalisedMono(file) : sine((frequencyHz ?? 0) / rateHz, Math.round(durationS * rateHz));
    const peak = 10 ** ((levelDb ?? -Infinity) / 20);
    const samples = wave.map((value, index) => peak * value * fade(Math.min(index, wave.length - 1 - index) / rateHz));
    const buffer = speakers.createBuffer(2, samples.length, rateHz);
    for (const channel of CHANNELS[side]) buffer.copyToChannel(samples, channel);
    super(speakers, buffer);
  }
}

/**
 * A raised cosine, which spreads little energy to other frequencies.
 * @param {number} fromEdgeS
 */
function fade(fromEdgeS) {
  return Math.sin((Math.PI / 2) * Math.min(fromEdgeS / FADE_S, 1)) ** 2;
}

/**
 * @param {number} cyclesPerSample
 * @param {number} length
 */
function sine(cyclesPerSample, length) {
  return new Float32Array(length).map((_, index) => Math.sin(2 * Math.PI * cyclesPerSample * index));
}

/** @param {AudioBuffer} file */
function normalisedMono(file) {
  const channels = Array.from({ length: file.numberOfChannels }, (_, channel) => file.getChannelData(channel));
  const mono = channels[0].map((_, index) => channels.reduce((sum, samples) => sum + samples[index], 0));
  const peak = mono.reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1;
  return mono.map((value) => value / peak);
}
