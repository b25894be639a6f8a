import { find } from "../../common/dom.js";
import { offerDrawing, showHeat } from "./picture.js";
import { followPlayback } from "./playback.js";

followPlayback();
if (document.querySelector("#gaze")) {
  const picture = find(".looked-at", HTMLElement);
  showHeat(find("canvas", HTMLCanvasElement, picture));
  offerDrawing(picture, find("#area", HTMLFormElement));
}
