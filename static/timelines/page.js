import { find, pageData } from "../common/dom.js";
import { keepDrawn } from "../common/palette.js";
import { drawStrip } from "./strip.js";

const canvas = find("#strip", HTMLCanvasElement);
/** @type {import("./strip.js").Run[]} */
const runs = pageData("runs");

keepDrawn(canvas, () => drawStrip(canvas, runs, 0, runs.at(-1)?.[1] || 1));
