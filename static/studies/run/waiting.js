/** Waiting for time to pass, for a state, and for the screen. Times are those of `performance.now()`. */

const LOOK_EVERY_MS = 20;

/**
 * Ends early if the signal is aborted.
 * @param {number} ms
 * @param {AbortSignal} [signal]
 * @returns {Promise<unknown>}
 */
export async function sleep(ms, signal) {
  if (signal?.aborted) return;
  return new Promise((resolve) => {
    setTimeout(resolve, ms);
    signal?.addEventListener("abort", resolve);
  });
}

/** @param {() => unknown} isSo */
export async function until(isSo) {
  while (!isSo()) await sleep(LOOK_EVERY_MS);
}

/**
 * Change the page, and return when that reached the screen: a frame is shown as the next one begins.
 * @param {() => void} change
 * @returns {Promise<number>}
 */
export async function presented(change) {
  await new Promise(requestAnimationFrame);
  change();
  return new Promise(requestAnimationFrame);
}
