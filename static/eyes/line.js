import { plain } from "../common/words.js";

/** @type {Record<string, (value: any) => string>} by column */
const PHRASES = {
  looking: (way) => `looking ${way}`,
  eye_closure: (share) => `${Math.round(100 * share)}% closed`,
  blinks_per_min: (rate) => `${Math.round(rate)} blinks a minute`,
  perclos: (share) => `PERCLOS ${Math.round(100 * share)}%`,
  vigilance: (state) => `vigilance: ${plain(state)}`,
  distance_cm: (cm) => `about ${Math.round(cm)} cm away`,
  gaze_validity: (validity) => `gaze validity: ${validity}`,
};

/**
 * What was measured of the eyes in one frame, in a line.
 * @param {import("../timelines/evidence.js").Reading} reading
 */
export function eyesInWords(reading) {
  const measured = Object.entries(PHRASES).filter(([column]) => (reading[column] ?? null) !== null);
  return measured.map(([column, phrase]) => phrase(reading[column])).join(" · ") || "not measured";
}
