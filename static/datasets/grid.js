/** Selecting samples and acting on them by keyboard. The form works without this. */

import { find, setText } from "../common/dom.js";

const RETURN_TO = "sample-in-focus";
/** @type {Record<string, string>} */
const ACTIONS = { x: "exclude", i: "include" };

const form = document.querySelector("#grid");
if (form instanceof HTMLFormElement) enhance(form);

/** @param {HTMLFormElement} form */
function enhance(form) {
  const boxes = [...form.querySelectorAll("input")].filter(({ name }) => name === "sample");
  const all = find("#all", HTMLInputElement);
  const label = find("select", HTMLSelectElement, form);
  let anchor = 0;

  const count = () => {
    const selected = boxes.filter(({ checked }) => checked).length;
    setText(find("#selected", HTMLElement), selected ? `${selected} selected` : "");
  };
  /** @type {(from: number, to: number, checked: boolean) => void} */
  const select = (from, to, checked) => {
    for (const box of boxes.slice(Math.min(from, to), Math.max(from, to) + 1)) box.checked = checked;
    count();
  };
  /** @type {(action: string, box: HTMLInputElement) => void} With nothing selected, act on the sample in focus. */
  const act = (action, box) => {
    if (!boxes.some(({ checked }) => checked)) box.checked = true;
    sessionStorage.setItem(RETURN_TO, String(boxes.indexOf(box)));
    form.requestSubmit(find(`[value=${action}]`, HTMLButtonElement, form));
  };

  all.addEventListener("change", () => select(0, boxes.length, all.checked));
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target instanceof HTMLInputElement) event.preventDefault(); // it would exclude
  });
  boxes.forEach((box, index) => {
    box.addEventListener("click", (event) => {
      select(event.shiftKey ? anchor : index, index, box.checked);
      anchor = index;
    });
    box.addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      const next = neighbour(boxes, index, event.key);
      const action = ACTIONS[event.key.toLowerCase()];
      if (next) {
        event.preventDefault();
        if (event.shiftKey) select(index, boxes.indexOf(next), true);
        next.focus();
      } else if (action) {
        act(action, box);
      } else if (event.key.toLowerCase() === "p") {
        box.closest(".tile")?.querySelector("a")?.click();
      } else if (/^[1-7]$/.test(event.key)) {
        label.selectedIndex = Number(event.key) - 1;
        act("relabel", box);
      }
    });
  });

  const last = sessionStorage.getItem(RETURN_TO);
  sessionStorage.removeItem(RETURN_TO);
  if (last) addEventListener("pageshow", () => (boxes[Number(last)] ?? boxes.at(-1))?.focus());
}

/**
 * @param {HTMLInputElement[]} boxes
 * @param {number} index
 * @param {string} key
 */
function neighbour(boxes, index, key) {
  if (key === "ArrowLeft" || key === "ArrowRight") return boxes[index + (key === "ArrowLeft" ? -1 : 1)];
  if (key !== "ArrowUp" && key !== "ArrowDown") return undefined;
  const from = boxes[index].getBoundingClientRect();
  const beyond = boxes
    .map((box) => ({ box, at: box.getBoundingClientRect() }))
    .filter(({ at }) => (key === "ArrowUp" ? at.bottom < from.top : at.top > from.bottom));
  /** @param {DOMRect} at a row counts for more than any distance along it */
  const distance = (at) => Math.abs(at.y - from.y) * innerWidth + Math.abs(at.x - from.x);
  return beyond.sort((a, b) => distance(a.at) - distance(b.at))[0]?.box;
}
