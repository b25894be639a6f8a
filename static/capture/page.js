/** The recording page: ties the camera, the microphone, the link and the controls together. */

import { csrfHeader, find, pageData, setText, showText } from "../common/dom.js";
import { Calibration } from "../eyes/calibration.js";
import { GazeDot } from "../eyes/gaze-dot.js";
import { Keeper } from "../videos/keeper.js";
import { VoiceControls } from "../voice/controls.js";
import { Microphone } from "../voice/microphone.js";
import { Camera } from "./camera.js";
import { Display } from "./display.js";
import { Link } from "./link.js";
import { Sender } from "./sender.js";

/** @typedef {{page: string, socket: string, results: string, video: string | null}} Addresses */

const MICROPHONE_WAIT_MS = 5000; // so that sound begins with the picture, unless the browser's question goes unanswered

const voice = pageData("has-voice") ? new VoiceControls() : null;
const buttons = {
  stop: find("#stop", HTMLButtonElement),
  pause: find("#pause", HTMLButtonElement),
  retake: find("#retake", HTMLButtonElement),
  calibrate: find("#calibrate", HTMLButtonElement),
  ...(voice && { ownVoice: voice.ownVoiceButton }),
};
const retry = find("#retry", HTMLButtonElement);
const cameras = find("#cameras", HTMLSelectElement);
const connection = find("#connection", HTMLElement);
const display = new Display();
const gazeDot = new GazeDot();

/** @type {Addresses | null} */
let addresses = pageData("addresses");
/** @type {Link | null} */
let link = null;
/** @type {{sender: Sender, welcome: import("./protocol.js").Welcome} | null} set once the server has answered */
let live = null;
/** @type {Keeper | null} */
let keeper = null;
/** @type {Calibration | null} */
let calibration = null;
let isBroken = false;

const camera = new Camera(find("#video", HTMLVideoElement), {
  onFrame: (capturedMs, presented) => live?.sender.offer(camera, capturedMs, presented),
  onOpened() {
    showProblem(null);
    if (!live?.sender.isPaused) display.release();
    listCameras();
  },
  onLost() {
    live?.sender.interrupt("camera_lost");
    display.hold("no camera", "The camera is gone. Plug it in again or choose another.");
  },
});

const microphone = new Microphone({
  onBlock(samples, capturedMs) {
    voice?.showLevel(samples);
    live?.sender.offerSound(samples, capturedMs);
  },
  onChange(problem) {
    voice?.showProblem(problem);
    keeper?.stop();
  },
});

/** @param {string} [cameraId] */
async function start(cameraId) {
  try {
    await camera.open(cameraId);
    if (voice && !link)
      await Promise.race([microphone.open(), new Promise((go) => setTimeout(go, MICROPHONE_WAIT_MS))]);
    addresses ??= await createSession();
    if (addresses.video) keeper ??= new Keeper(addresses.video, (text) => setText(find("#keeping", HTMLElement), text));
    link ??= new Link(addresses, { onReply, onBroken, onRefused });
  } catch (error) {
    showProblem(/** @type {Error} */ (error).message, { canRetry: true });
    display.hold("not started", "See the message above.");
  }
}

/** @returns {Promise<Addresses>} */
async function createSession() {
  const response = await fetch(location.href, { method: "POST", headers: csrfHeader() }).catch(() => null);
  const created = await response?.json().catch(() => null);
  if (response?.status !== 201)
    throw new Error(created?.error ?? "The server did not start a session. Reload the page.");
  history.replaceState(null, "", created.page); // so that reloading resumes
  return created;
}

/** @param {import("./protocol.js").Reply} reply */
function onReply(reply) {
  if (reply.type === "welcome" && link) {
    if (!live) enableControls(true);
    live = {
      sender: live?.sender ?? new Sender(link.outbox, { onFrame: keepVideo, onGap }),
      welcome: reply,
    };
    if (reply.sound) microphone.deliver(reply.sound);
    calibration ??= new Calibration(live.sender, (news) => showText(find("#calibration-news", HTMLElement), news));
  } else if (reply.type === "acknowledgement") {
    isBroken = false;
    showText(connection, null);
  } else if (reply.type === "sighting" && live) {
    live.sender.cropper.follow(reply.region, live.sender.clock.nowS());
    display.showSighting(reply, live.welcome.curves, camera.size);
  } else if (reply.type === "reading" && live) {
    const reading = Object.fromEntries(live.welcome.columns.map((name, index) => [name, reply.cells[index]]));
    display.showReading(reading, reply, live.sender.skippedInAll);
    voice?.showOwnVoice(reply.own_voice);
    if (calibration?.isInForce && !live.sender.isPaused) gazeDot.show(reading);
    else gazeDot.hide();
  } else if (reply.type === "calibration") {
    calibration?.receive(reply);
  } else if (reply.type === "finished" && addresses) {
    isBroken = false;
    leaveFor(addresses.results);
  }
}

function onGap() {
  keeper?.stop();
  calibration?.cancel("recording was interrupted");
  gazeDot.hide();
}

function keepVideo() {
  if (!live || !camera.stream) return;
  const { sender, welcome } = live;
  keeper?.add(camera, () => welcome.offset_s + sender.clock.nowS(), microphone.track);
}

/** @param {string} url */
async function leaveFor(url) {
  if (keeper?.isSending) endCapture("stopped", "Saving the video…");
  await keeper?.finish();
  location.replace(url);
}

/** @param {string} reason */
function onBroken(reason) {
  isBroken = true;
  gazeDot.hide();
  showText(
    connection,
    `${reason} Trying again. Up to 30 seconds of frames are kept until then, so leave this page open.`,
  );
  if (live) display.showSighting({ type: "sighting", region: null, outline: null, advice: null }, {}, camera.size);
}

/** @param {string} reason */
function onRefused(reason) {
  isBroken = false;
  endCapture("stopped", "Recording has stopped.");
  showText(connection, null);
  showProblem(reason);
}

/**
 * @param {string} headline
 * @param {string} text
 */
function endCapture(headline, text) {
  keeper?.stop();
  calibration?.close();
  gazeDot.hide();
  camera.close();
  microphone.close();
  voice?.hide();
  enableControls(false);
  display.hold(headline, text);
}

/**
 * @param {string | null} text
 * @param {{canRetry?: boolean}} [options]
 */
function showProblem(text, { canRetry = false } = {}) {
  find("#problem", HTMLElement).hidden = !text;
  setText(find("#problem-text", HTMLElement), text ?? "");
  retry.hidden = !canRetry;
}

/** @param {boolean} enabled */
function enableControls(enabled) {
  for (const control of [...Object.values(buttons), cameras]) control.disabled = !enabled;
}

async function listCameras() {
  const choices = await camera.choices();
  cameras.replaceChildren(...choices.map(({ label, deviceId }) => new Option(label, deviceId)));
  cameras.value = camera.id ?? "";
}

/** @param {boolean} isPaused */
function setPaused(isPaused) {
  if (!live) return;
  live.sender.isPaused = isPaused;
  buttons.calibrate.disabled = isPaused;
  setText(buttons.pause, isPaused ? "Resume" : "Pause");
  if (isPaused) {
    live.sender.interrupt("paused");
    display.hold("paused", "Paused. Nothing is sent or measured.");
  } else {
    display.release();
  }
}

retry.onclick = () => start();
buttons.pause.onclick = () => setPaused(!live?.sender.isPaused);
buttons.retake.onclick = () => {
  live?.sender.mark("neutral");
  setPaused(false);
};
if (voice) {
  voice.retryButton.onclick = () => microphone.open();
  voice.ownVoiceButton.onclick = () => {
    live?.sender.mark("own_voice");
    setPaused(false);
  };
}
buttons.calibrate.onclick = () => calibration?.offer();
buttons.stop.onclick = () => {
  endCapture("stopped", "Saving the session…");
  live?.sender.mark("stop");
};
cameras.onchange = () => {
  keeper?.stop();
  calibration?.end("the camera was changed");
  live?.sender.changeCamera();
  start(cameras.value);
};
navigator.mediaDevices?.addEventListener("devicechange", listCameras);
document.addEventListener("visibilitychange", () => document.hidden && live?.sender.interrupt("tab_hidden"));
addEventListener("pageshow", (event) => event.persisted && location.reload());
addEventListener("beforeunload", (event) => {
  if ((isBroken && !link?.outbox.isEmpty) || keeper?.isSending) event.preventDefault();
});

if (addresses) {
  // Going back, or a restored tab, must not start recording by itself.
  display.hold("not recording", "The camera is off.");
  find("#continue", HTMLButtonElement).onclick = () => {
    find("#unfinished", HTMLElement).hidden = true;
    start();
  };
} else {
  start();
}
