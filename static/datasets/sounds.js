/** Plays a sample where it stands, one at a time. Without this, its link opens the sound. */

const player = new Audio();
/** @type {HTMLAnchorElement | undefined} */
let playing;

/** @param {string} text for the link that was playing */
function stop(text) {
  player.pause();
  if (playing) playing.textContent = text;
  playing = undefined;
}

player.addEventListener("ended", () => stop("Play"));
player.addEventListener("error", () => stop("Cannot be played"));
document.addEventListener("click", (event) => {
  const link = event.target;
  if (!(link instanceof HTMLAnchorElement && link.matches("[data-sound]"))) return;
  event.preventDefault();
  const wasPlaying = link === playing;
  stop("Play");
  if (wasPlaying) return;
  playing = link;
  link.textContent = "Stop";
  player.src = link.href;
  player.play().catch(() => {}); // it was stopped before it began, or the error event tells
});
