/** The voice of one reading, in words. */

import { plain } from "../common/words.js";

/** @typedef {import("../timelines/evidence.js").Reading} Reading */

/** @param {Reading} reading */
export function voiceInWords({ voice_heard: isHeard, pitch_hz: pitchHz, voice_expression: answer, arousal }) {
  if (typeof isHeard !== "number" && typeof isHeard !== "boolean") return "not measured";
  const heard = isHeard ? `speech heard${pitchHz ? `, pitch ${Math.round(pitchHz)} Hz` : ""}` : "no speech heard";
  return answer ? `sounds like ${plain(answer)} (${plain(arousal)}); ${heard}` : heard;
}

/** @param {Reading} reading */
export function bothInWords({ expression: face, voice_expression: voice, both_expression: both, both_conflict }) {
  if (!both) return "no reading";
  if (!voice || !face) return `${plain(both)}, by the ${voice ? "voice" : "face"} alone`;
  if (face === "unknown") return `${plain(both)}, though the face fits no expression`;
  const conflict = `conflict ${both_conflict.toFixed(2)}`;
  const [seen, heard, together] = [face, voice, both].map((answer) => answer.split("|"));
  const isDisputed = [...seen, ...heard].sort().join() === together.sort().join(); // nothing shared, and nothing settled
  return isDisputed ? `they disagree (${conflict}): ${plain(both)}` : `${plain(both)} (${conflict})`;
}
