/** Where the calibration's dot goes. Places are shares of the screen's width and height. */

/** @typedef {"regularised" | "five_point"} Method */
/** @typedef {"fit" | "move" | "check"} Role */
/** @typedef {{x: number, y: number, role: Role, durationS: number}} Step */

const DURATIONS_S = { fit: 1.5, move: 5, check: 1.5 };
const [NEAR, MIDDLE, FAR] = [0.08, 0.5, 0.92];

const CENTRE = [MIDDLE, MIDDLE];
const CORNERS = [
  [NEAR, NEAR],
  [FAR, NEAR],
  [FAR, FAR],
  [NEAR, FAR],
];
const GRID = [NEAR, MIDDLE, FAR].flatMap((y) => [NEAR, MIDDLE, FAR].map((x) => [x, y]));
// Away from every fitted place, so that the error is measured where the fit has not been.
const CHECKS = [
  [0.22, 0.25],
  [0.78, 0.25],
  [0.78, 0.75],
  [0.22, 0.75],
  [0.5, 0.32],
];

/**
 * @param {Method} method
 * @returns {Step[]}
 */
export function stepsOf(method) {
  const fitting =
    method === "five_point"
      ? steps("fit", [CENTRE, ...CORNERS])
      : [...steps("fit", shuffled(GRID)), ...steps("move", [CENTRE])];
  return [...fitting, ...steps("check", shuffled(CHECKS))];
}

/**
 * @param {Role} role
 * @param {number[][]} places
 */
function steps(role, places) {
  return places.map(([x, y]) => ({ x, y, role, durationS: DURATIONS_S[role] }));
}

/**
 * So that the eyes cannot run ahead of the dot, and a slow drift of the head does not pass for gaze.
 * @param {number[][]} places
 */
function shuffled(places) {
  const left = [...places];
  return places.flatMap(() => left.splice(Math.floor(Math.random() * left.length), 1));
}
