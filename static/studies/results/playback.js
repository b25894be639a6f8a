import { find, setText } from "../../common/dom.js";

/** Keep the stimulus, the slider and every chart's cursor at one time. */
export function followPlayback() {
  const slider = find("#time", HTMLInputElement);
  const media = /** @type {HTMLMediaElement | null} */ (document.querySelector(".shown :is(video, audio)"));
  const charts = [...document.querySelectorAll("figure")].map((figure) => find("svg", SVGSVGElement, figure));
  const durationS = Number(slider.max);

  /** @param {number} timeS */
  function show(timeS) {
    slider.valueAsNumber = timeS;
    setText(find("#clock", HTMLElement), `${timeS.toFixed(1)} s`);
    const shift = `translate(${1000 * Math.min(timeS / durationS, 1)})`;
    for (const chart of charts) find("line", SVGLineElement, chart).setAttribute("transform", shift);
  }

  /** @param {number} timeS */
  function seek(timeS) {
    if (media) media.currentTime = timeS;
    show(timeS);
  }

  media?.addEventListener("timeupdate", () => show(media.currentTime));
  slider.addEventListener("input", () => seek(slider.valueAsNumber));
  for (const chart of charts) {
    chart.addEventListener("click", (event) => {
      const { left, width } = chart.getBoundingClientRect();
      seek((durationS * (event.clientX - left)) / width);
    });
  }
}
