/** The session's page: ties the lanes, the replay and the forms to one view of time. */

import { find, setText, showText } from "../common/dom.js";
import { keepDrawn } from "../common/palette.js";
import { clock } from "../common/words.js";
import { GazeCard } from "../eyes/gaze-card.js";
import { Footage } from "../videos/footage.js";
import { followKeysAndButtons, followPointer } from "./review/controls.js";
import { listEvents } from "./review/event-table.js";
import { framesAround } from "./review/frames.js";
import { Lanes } from "./review/lanes.js";
import { drawFace, Moment } from "./review/moment.js";
import { ask, review } from "./review/server.js";
import { Transport } from "./review/transport.js";
import { View } from "./review/view.js";

const view = new View(review.end_s, `mien.view.${review.session}`);
const video = document.querySelector("video");
const lanes = new Lanes(view);
const moment = new Moment(view, video);
const transport = new Transport(view, video && new Footage(video, onFootageChange));

function onFootageChange() {
  if (!transport.isPlaying) transport.syncFootage();
  moment.refresh();
}

function showPosition() {
  setText(find("#position", HTMLElement), `${clock(view.timeS, 2)} / ${clock(view.lengthS)}`);
  Object.assign(lanes.element, { ariaValueNow: view.timeS.toFixed(3), ariaValueText: clock(view.timeS, 2) });
  for (const field of document.querySelectorAll("#code-frame [name=time_s]"))
    field.setAttribute("value", `${view.timeS}`);
  if (!view.marked) fillSpan(annotate, [view.timeS, view.timeS]);
}

/**
 * @param {Element} form
 * @param {number[]} spanS
 */
function fillSpan(form, spanS) {
  for (const [index, name] of ["start_s", "end_s"].entries()) {
    find(`[name$=${name}]`, HTMLInputElement, form).value = String(Number(spanS[index].toFixed(4)));
  }
}

function chooseSpan() {
  find("[name=again-neutral]", HTMLSelectElement).value = "span";
}

/** @param {HTMLCanvasElement} canvas */
async function drawNeutral(canvas) {
  const [startS, endS] = (canvas.dataset.neutralS ?? "").split(" ").map(Number);
  const { current } = await framesAround((startS + endS) / 2);
  keepDrawn(canvas, () => drawFace(canvas, current?.face));
}

/**
 * Post a form and reload. If it is refused, say why and keep what was typed.
 * @param {HTMLFormElement} form
 */
async function save(form) {
  const response = await fetch(form.action, { method: "POST", body: new FormData(form), redirect: "manual" }).catch(
    () => null,
  );
  if (response?.type === "opaqueredirect") {
    form.reset();
    return location.reload();
  }
  const problem = response?.status === 400 ? (await response.json()).error : "The server did not take this. Try again.";
  showText(find("#note-problem", HTMLElement), problem);
}

const annotate = find("#annotate", HTMLFormElement);
annotate.onsubmit = (event) => {
  event.preventDefault();
  save(annotate);
};
followPointer(lanes, view, transport);
followKeysAndButtons(view, transport);
view.addEventListener("time", showPosition);
view.addEventListener("mark", () => {
  for (const form of document.querySelectorAll("form[data-span]")) fillSpan(form, view.marked ?? []);
});
const readAgain = find("#read-again", HTMLFormElement);
for (const field of readAgain.querySelectorAll("input[type=number]")) {
  field.addEventListener("input", chooseSpan);
  if (field instanceof HTMLInputElement && field.value) chooseSpan(); // typed while the page was loading
}
find("button", HTMLButtonElement, readAgain).disabled = false;
showPosition();
for (const canvas of document.querySelectorAll("canvas[data-neutral-s]")) {
  if (canvas instanceof HTMLCanvasElement) drawNeutral(canvas);
}
if (document.querySelector("#episodes")) listEvents();
if (review.events.some(({ kind }) => kind === "calibration")) new GazeCard(view, review.events);
for (const box of document.querySelectorAll("#trials")) box.innerHTML = await (await ask("trials")).text();
