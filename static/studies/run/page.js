/** The participant's page, from loading the stimuli to the last item. A preview is the same without the camera. */

import { find, setText } from "../../common/dom.js";
import { Files } from "./files.js";
import { Runner } from "./runner.js";
import { fillScreen, showScreen, submitted } from "./screens.js";
import { script } from "./script.js";
import { player } from "./video.js";

const speakers = new AudioContext();
const files = new Files(speakers);
const runner = new Runner(files);

async function begin() {
  const button = find("#begin .primary", HTMLButtonElement);
  const remaining = script.items.filter((item) => !item.is_done);
  await files.load(remaining, find("#loading progress", HTMLProgressElement));
  find("#loading", HTMLElement).hidden = true;
  button.disabled = false;
  button.onclick = () => {
    // Browsers allow each of these only in answer to a click.
    speakers.resume();
    player.load();
    fillScreen();
  };
  await submitted("begin");
}

async function preview() {
  const skip = find("#skip", HTMLButtonElement);
  skip.disabled = false;
  skip.onclick = () => runner.skip();
  await runner.run((words) => setText(find("#place", HTMLElement), words));
  skip.disabled = true;
  showScreen("previewed");
}

try {
  await begin();
  await (script.is_preview ? preview() : runner.run());
} catch (error) {
  const { message } = /** @type {Error} */ (error);
  if (runner.sitting?.capture.live) runner.sitting.capture.fail(`${message} Reload the page to carry on.`);
  else setText(find("#problem-text", HTMLElement), message);
  find("#problem", HTMLElement).hidden = false;
}
