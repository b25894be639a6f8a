/**
 * Return the place of the last item at or before a time, or -1.
 * @template T
 * @param {T[]} items in order of time
 * @param {number} timeS
 * @param {(item: T) => number} timeOf
 */
export function lastAtOrBefore(items, timeS, timeOf) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (timeOf(items[middle]) <= timeS) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
