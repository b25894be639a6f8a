/** Keeps every message until the server has stored it, and sends frames and sound only against credit. */

import { calibrationMessage, cueMessage, frameMessage, markMessage, soundMessage } from "./protocol.js";

/** @typedef {{sequence: number, timeS: number, takesCredit: boolean, bytes: Uint8Array<ArrayBuffer>}} Message */

const BACKLOG_S = 30;
const BACKLOG_MESSAGES = 4000; // under the server's window, whatever the frame rate
const LIVE_RESERVE = 3; // credits that resending leaves alone, so that it cannot starve live frames

export class Outbox {
  /** @type {Message[]} */
  #unacknowledged = [];
  /** @type {Message[]} */
  #unsent = [];
  /** @type {Message[]} live sound that found no credit, and frames whose credit it took: they get the next */
  #urgent = [];
  /** @type {((bytes: Uint8Array<ArrayBuffer>) => void) | null} */
  #send = null;
  #sequence = 0;
  #credits = 0;

  get isEmpty() {
    return this.#unacknowledged.length === 0;
  }

  /**
   * @param {(bytes: Uint8Array<ArrayBuffer>) => void} send
   * @param {number} acknowledged
   * @param {number} credits
   */
  open(send, acknowledged, credits) {
    this.acknowledge(acknowledged);
    this.#send = send;
    this.#credits = credits;
    this.#unsent = [...this.#unacknowledged];
    this.#urgent = [];
    this.#resend();
  }

  close() {
    this.#send = null;
  }

  /** @param {number} count how many messages the server has stored */
  acknowledge(count) {
    this.#unacknowledged = this.#unacknowledged.filter(({ sequence }) => sequence >= count);
  }

  returnCredit() {
    this.#credits++;
    this.#resend();
  }

  /**
   * Whether a frame is wanted. While the connection is down, all are kept for later.
   * @param {number} promised frames that are being encoded and will need credit first
   */
  hasCredit(promised) {
    return !this.#send || this.#credits > promised;
  }

  /** @param {number} timeS */
  isFull(timeS) {
    const oldest = this.#unacknowledged.find(({ takesCredit }) => takesCredit);
    const isDraining = this.#send !== null && this.#unsent.length > 0;
    const limitS = isDraining ? 2 * BACKLOG_S : BACKLOG_S;
    return (oldest !== undefined && timeS - oldest.timeS > limitS) || this.#unacknowledged.length > BACKLOG_MESSAGES;
  }

  /** @param {import("./protocol.js").Frame} frame */
  addFrame(frame) {
    const sequence = this.#sequence++;
    this.#add({ sequence, timeS: frame.timeS, takesCredit: true, bytes: frameMessage(sequence, frame) });
  }

  /**
   * @param {number} timeS
   * @param {Int16Array<ArrayBuffer>} samples
   */
  addSound(timeS, samples) {
    const sequence = this.#sequence++;
    this.#add({ sequence, timeS, takesCredit: true, bytes: soundMessage(sequence, timeS, samples) });
  }

  /**
   * @param {number} timeS
   * @param {string} mark
   */
  addMark(timeS, mark) {
    const sequence = this.#sequence++;
    this.#add({ sequence, timeS, takesCredit: false, bytes: markMessage(sequence, timeS, mark) });
  }

  /**
   * @param {number} timeS
   * @param {import("./protocol.js").Calibration} calibration
   */
  addCalibration(timeS, calibration) {
    const sequence = this.#sequence++;
    this.#add({ sequence, timeS, takesCredit: false, bytes: calibrationMessage(sequence, timeS, calibration) });
  }

  /**
   * @param {number} timeS
   * @param {import("./protocol.js").Cue} cue
   */
  addCue(timeS, cue) {
    const sequence = this.#sequence++;
    this.#add({ sequence, timeS, takesCredit: false, bytes: cueMessage(sequence, timeS, cue) });
  }

  /** @param {Message} message */
  #add(message) {
    this.#unacknowledged.push(message);
    if (!this.#trySend(message, 0)) this.#urgent.push(message);
  }

  #resend() {
    while (this.#urgent.length && this.#trySend(this.#urgent[0], 0)) this.#urgent.shift();
    while (this.#unsent.length && this.#trySend(this.#unsent[0], LIVE_RESERVE)) this.#unsent.shift();
  }

  /**
   * @param {Message} message
   * @param {number} reserve
   */
  #trySend({ takesCredit, bytes }, reserve) {
    if (!this.#send || (takesCredit && this.#credits <= reserve)) return false;
    if (takesCredit) this.#credits--;
    this.#send(bytes);
    return true;
  }
}
