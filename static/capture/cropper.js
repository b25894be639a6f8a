/** Chooses how much of each picture to send. */

const WHOLE_EVERY_S = 1; // so that the server can count faces
const REGION_HOLDS_S = 0.5;
const MARGIN = 1.1;
const BLOCK_PX = 16; // on JPEG's own grid, a crop decodes to the same pixels as the whole picture

export class Cropper {
  /** @type {import("./protocol.js").Region | null} */
  #region = null;
  #regionAtS = 0;
  #wholeAtS = Number.NEGATIVE_INFINITY;

  /**
   * @param {import("./protocol.js").Region | null} region where the server last saw the face
   * @param {number} timeS
   */
  follow(region, timeS) {
    this.#region = region;
    this.#regionAtS = timeS;
  }

  /**
   * @param {number} wholeWidth
   * @param {number} wholeHeight
   * @param {number} timeS
   * @returns {import("./protocol.js").Crop}
   */
  next(wholeWidth, wholeHeight, timeS) {
    if (this.#region && timeS - this.#regionAtS < REGION_HOLDS_S && timeS - this.#wholeAtS < WHOLE_EVERY_S) {
      const [centreX, centreY, side] = this.#region;
      const [left, width] = span(centreX, side, wholeWidth);
      const [top, height] = span(centreY, side, wholeHeight);
      if (width > 0 && height > 0) return { left, top, width, height, wholeWidth, wholeHeight };
    }
    this.#wholeAtS = timeS;
    return { left: 0, top: 0, width: wholeWidth, height: wholeHeight, wholeWidth, wholeHeight };
  }
}

/**
 * @param {number} centre
 * @param {number} side
 * @param {number} limit
 * @returns {[start: number, length: number]}
 */
function span(centre, side, limit) {
  const reach = (MARGIN * side) / 2;
  const start = Math.max(Math.floor((centre - reach) / BLOCK_PX) * BLOCK_PX, 0);
  const end = Math.min(Math.ceil((centre + reach) / BLOCK_PX) * BLOCK_PX, limit);
  return [start, end - start];
}
