/**
 * "smile|disgust" as "smile or disgust", and "no_face" as "no face".
 * @param {string} label
 */
export function plain(label) {
  return label.replaceAll("|", " or ").replaceAll("_", " ");
}

/** @param {string} text */
export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * A time as 1:05.3, with hours only where there are any.
 * @param {number} seconds
 * @param {number} [decimals]
 */
export function clock(seconds, decimals = 1) {
  const rounded = Number(seconds.toFixed(decimals));
  const hours = Math.floor(rounded / 3600);
  const minutes = Math.floor(rounded / 60) % 60;
  const rest = (rounded % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}
