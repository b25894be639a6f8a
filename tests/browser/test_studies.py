import io
import json
import os
import signal
import wave
from contextlib import contextmanager
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

from analysis.studies.design import Kind, Step
from tests.browser.steps import assert_accessible, sign_in
from tests.harness.chromium import browsing
from tests.harness.clips import portrait, write_video
from tests.harness.processes import eventually
from tests.harness.studies import RATING, add_picture, open_study
from tests.harness.uploads import uploaded
from webapp.studies.models import Participant, Stimulus

FRAME_S = 1 / 30
THANKS = "Everything has been stored"

# Takes times by other ways than the page's: the compositor's report of a picture, a video's later frames, and the audio
# clock with its stated latency. The session's clock begins with the camera frame that was the first to be encoded.
WITNESS = """
window.seen = { cameraMs: null, zeroMs: null, picture: [], video: [], sound: [] };
const { requestVideoFrameCallback } = HTMLVideoElement.prototype;
HTMLVideoElement.prototype.requestVideoFrameCallback = function (callback) {
  return requestVideoFrameCallback.call(this, (now, frame) => {
    if (this.srcObject) seen.cameraMs = frame.captureTime;
    callback(now, frame);
  });
};
window.VideoFrame = class extends VideoFrame {
  constructor(...all) { super(...all); seen.zeroMs ??= seen.cameraMs; }
};
window.Image = class extends Image {
  constructor() { super(); this.setAttribute("elementtiming", "picture"); }
};
new PerformanceObserver((list) => seen.picture.push(...list.getEntries().map((each) => each.renderTime)))
  .observe({ type: "element" });
addEventListener("play", ({ target }) => {
  if (target.srcObject) return;
  const starts = [];
  seen.video.push(starts);
  const note = (_, frame) => {
    if (frame.mediaTime > 0) starts.push(frame.expectedDisplayTime - 1000 * frame.mediaTime);
    if (starts.length < 9) requestVideoFrameCallback.call(target, note);
  };
  requestVideoFrameCallback.call(target, note);
}, true);
const { start } = AudioBufferSourceNode.prototype;
AudioBufferSourceNode.prototype.start = function (when, ...rest) {
  const starts = [];
  seen.sound.push(starts);
  const timer = setInterval(() => {
    starts.push(performance.now() + 1000 * (when - this.context.currentTime + this.context.outputLatency));
    if (starts.length > 20) clearInterval(timer);
  }, 13);
  start.call(this, when, ...rest);
};
"""
PLAYED = """
window.played = [];
const { start } = AudioBufferSourceNode.prototype;
AudioBufferSourceNode.prototype.start = function (...all) {
  played.push(this.buffer);
  start.apply(this, all);
};
"""
# A quick dot, and a good verdict for eyes that never move.
EASY_CALIBRATION = """
const [later, parse] = [setTimeout, JSON.parse];
window.setTimeout = (act, ms) => later(act, document.querySelector("#calibration-stage[open]") && ms < 6000 ? 150 : ms);
JSON.parse = (text) => parse(text, (key, value) => (key === "verdict" ? "good" : value));
"""


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def write_sound(path, peak=0.25):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 48_000, 0, "NONE", ""))
        file.writeframes((32_767 * peak * np.sin(2 * np.pi * 500 * np.arange(24_000) / 48_000)).astype("<i2").tobytes())
    return path


def add_file(study, path):
    return str(Stimulus.add(study, uploaded(path, study.team)).pk)


def add_steps(study, *steps):
    with study.editing() as version:
        version.steps = [*version.steps, *steps]


def consent(page, url):
    page.goto(url)
    press(page, "I agree")


def get_ready(page):
    press(page, "Begin")
    expect(page.get_by_role("heading", name="Camera check")).to_be_visible()
    press(page, "Continue")


def begin_calibrating(page):
    press(page, "Calibrate")
    page.get_by_label("diagonal").fill("15")
    press(page, "Begin")
    expect(page.locator("#calibration-dot")).to_be_visible()


def rate(page, answer):
    expect(page.locator("#rating")).to_be_focused()
    page.keyboard.press(str(answer))
    page.keyboard.press("Enter")


def events_of(participant, kind):
    return [event for event in participant.session.timeline.events() if event.kind == kind]


@contextmanager
def stopped(server):
    os.killpg(server.popen.pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.killpg(server.popen.pid, signal.SIGCONT)


def build_study(page, picture):
    """Return the study's address and its open link."""

    def add_step(title, fields):
        page.get_by_text("Add a step").click()
        page.get_by_role("link", name=title).click()
        for label, value in fields.items():
            page.get_by_label(label).fill(value)
        press(page, "Save")

    page.get_by_role("link", name="Studies").click()
    page.get_by_label("Title").fill("Portraits")
    press(page, "Create study")
    page.get_by_role("link", name="Edit settings").click()
    page.get_by_label("Consent text").fill("We study how people look at portraits.")
    assert_accessible(page)
    press(page, "Save")
    address = page.url
    page.get_by_label("Add pictures").set_input_files(picture)
    expect(page.get_by_role("link", name="astronaut")).to_be_visible()
    add_step("Instruction", {"Text": "Look at the picture."})
    add_step("Picture", {"Show it for": "1.5", "Blank screen": "0.5"})
    add_step("Rating question", {"Name": "liking", "Question": "Do you like it?", "lowest": "no", "highest": "yes"})
    assert_accessible(page)
    page.get_by_role("link", name="Recruit participants").click()
    page.locator("[name=is_open]").check()
    press(page, "Save")
    assert_accessible(page)
    return address, page.locator("#open-link").inner_text()


def test_of_two_participants_one_withdraws_and_the_results_hold_exactly_the_other(
    server, open_page, researcher, portrait_camera, smile_camera, tmp_path
):
    Image.fromarray(portrait()).save(picture := tmp_path / "astronaut.png")
    with browsing(portrait_camera) as page:
        sign_in(page, server.url, "researcher")
        address, link = build_study(page, picture)
        page.context.clear_cookies()
        consent(page, link)
        get_ready(page)
        expect(page.get_by_text("Look at the picture.")).to_be_visible()
        press(page, "Continue")
        rate(page, 2)
        expect(page.get_by_text(THANKS)).to_be_visible()
        receipt = page.locator("#receipt").inner_text()
    leaver = str(Participant.objects.get())

    page = open_page(smile_camera)
    consent(page, link)
    get_ready(page)
    expect(page.get_by_text("Look at the picture.")).to_be_visible()
    assert page.locator("#camera").bounding_box()["width"] <= 1
    press(page, "Continue")
    expect(page.get_by_text("Do you like it?")).to_be_visible()
    assert_accessible(page)
    page.reload()
    get_ready(page)
    rate(page, 6)
    expect(page.get_by_text(THANKS)).to_be_visible()

    page.goto(receipt)
    press(page, "Withdraw and erase my data")
    expect(page.get_by_role("heading")).to_have_text("Your data has been erased")
    stayer = Participant.objects.get()
    [shown] = events_of(stayer, "stimulus")
    assert shown.duration_s == pytest.approx(1.5, abs=0.3)
    assert [shown.details[f"{name}_px"] for name in ("left", "top", "width", "height")] == [190, 0, 900, 900]

    sign_in(page, server.url, "researcher")
    page.goto(f"{address}participants/")
    expect(page.get_by_role("main")).to_contain_text(str(stayer))
    expect(page.get_by_role("main")).not_to_contain_text(leaver)
    page.get_by_role("link", name="Results").click()
    expect(page.get_by_role("main")).to_contain_text("astronaut")
    archive = ZipFile(io.BytesIO(page.request.get(f"{address}export.zip").body()))
    people, frames, events, trials, ratings = (
        pd.read_csv(archive.open(f"{name}.csv")) for name in ("participants", "frames", "events", "trials", "ratings")
    )
    assert people.subject.tolist() == trials.subject.tolist() == ratings.subject.tolist() == [str(stayer)]
    assert set(frames.source) == set(events.source) == set(people.source)
    assert len(frames) == stayer.session.timeline.summary.frames
    assert ratings.answer.tolist() == [6]
    assert json.load(archive.open("codebook.json"))


def test_logged_onsets_are_the_browsers_own_while_the_server_stands_still(
    server, open_page, researcher, portrait_camera, tmp_path
):
    study = open_study(researcher, [Step(Kind.INSTRUCTION, text="Ready?")])
    video = add_file(study, write_video(tmp_path / "film.webm", [portrait()] * 20, codec="libvpx"))
    sound = add_file(study, write_sound(tmp_path / "beep.wav"))
    for number in range(3):
        add_picture(study, f"picture {number}", tmp_path, duration_s=0.5)
        add_steps(
            study,
            Step(Kind.VIDEO, "video", stimulus=video, wait_s=0.3),
            Step(Kind.SOUND, "sound", stimulus=sound, wait_s=0.3),
        )
    add_steps(study, RATING)
    page = open_page(portrait_camera, tolerate=["WebSocket"])
    page.add_init_script(WITNESS)
    consent(page, f"{server.url}/join/{study.link_key}/")
    get_ready(page)
    expect(page.get_by_text("Ready?")).to_be_visible()
    with stopped(server):
        press(page, "Continue")
        expect(page.get_by_text(RATING.text)).to_be_visible()
        expect(page.locator("#connection")).to_contain_text("Trying again")
        seen = page.evaluate("seen")
    rate(page, 4)
    expect(page.get_by_text(THANKS)).to_be_visible()

    logged = events_of(Participant.objects.get(), "stimulus")
    for kind in ("picture", "video", "sound"):
        witnessed_s = (np.array([np.median(each) for each in seen[kind]]) - seen["zeroMs"]) / 1000
        errors_s = np.array([each.onset_s for each in logged if each.label.startswith(kind)]) - witnessed_s
        print(f"{kind}: logged less witnessed, in ms: {np.round(1000 * errors_s, 1)}")
        assert len(errors_s) == 3
        assert np.median(abs(errors_s)) < FRAME_S, kind  # a busy machine may hold up the witness once


def test_a_small_child_hears_each_sound_on_its_side_at_its_level_and_video_is_kept(
    server, open_page, researcher, portrait_camera, tmp_path
):
    study = open_study(researcher, [Step(Kind.CALIBRATION)], keeps_video=True)
    sounds = (add_file(study, write_sound(tmp_path / "rattle.wav")),)
    timing = {"repeats": 1, "duration_s": 0.5, "wait_s": 0.3, "longest_wait_s": 0.5}
    trials = {"frequencies_hz": (1000,), "sounds": sounds, "levels_db": (-40,), "sides": ("left", "right")}
    add_steps(study, Step(Kind.LISTENING, **trials, **timing), Step(Kind.INSTRUCTION, text="That was all."))
    page = open_page(portrait_camera)
    page.add_init_script(PLAYED)
    sign_in(page, server.url, "researcher")
    page.goto(f"{server.url}{study.get_absolute_url()}recruiting/")
    page.get_by_label("codes").fill("child 1")
    page.get_by_label("For a small child").check()
    press(page, "Make links")
    consent(page, page.locator("#personal a").inner_text())
    get_ready(page)
    press(page, "Pause")
    assert_accessible(page)
    press(page, "Resume")
    expect(page.get_by_text("That was all.")).to_be_visible()
    played = page.evaluate(
        "played.slice(-6).map((each) => [each.sampleRate, [0, 1].map((side) => each.getChannelData(side).join())])"
    )
    page.evaluate("document.querySelector('#video').srcObject.getTracks()[0].enabled = false")
    expect(page.get_by_text("The camera sees no face")).to_be_visible()
    press(page, "Continue")
    expect(page.get_by_text(THANKS)).to_be_visible()

    child = Participant.objects.get()
    for item, (rate_hz, channels) in zip(child.plan[:-1], played, strict=True):
        for side, text in zip(("left", "right"), channels, strict=True):
            samples = np.array(text.split(","), float)
            assert len(samples) / rate_hz == pytest.approx(0.5, abs=0.001)
            if side != item.side:
                assert not samples.any()
                continue
            assert abs(samples).max() == pytest.approx(0.01, rel=0.01)
            assert abs(np.fft.rfft(samples)).argmax() / 0.5 == (item.frequency_hz or 500)
            for edge in (samples, samples[::-1]):
                peaks = [abs(edge[: round(seconds * rate_hz)]).max() for seconds in (0.005, 0.025, 0.052)]
                assert peaks == pytest.approx([0, 0.005, 0.01], abs=0.0005)
    logged = [each for each in events_of(child, "stimulus") if each.details["completed"]]
    assert [each.label for each in logged] == [item.name for item in child.plan[:-1]]
    assert [each.duration_s for each in logged] == pytest.approx([0.5] * 6, abs=0.1)
    assert events_of(child, "step")[0].onset_s >= logged[-1].offset_s + 2
    assert [gap.label for gap in events_of(child, "gap")] == ["paused"]
    assert child.session.clips.exists()
    assert not child.session.clips.filter(original__size_bytes=None).exists()


def test_a_hidden_tab_holds_a_picture_and_a_failed_calibration_can_be_left_out(
    server, open_page, researcher, portrait_camera, tmp_path
):
    def set_hidden(hidden):
        page.evaluate(
            """(value) => {
                Object.defineProperty(document, "hidden", { value, configurable: true });
                document.dispatchEvent(new Event("visibilitychange"));
            }""",
            hidden,
        )

    study = open_study(researcher, [Step(Kind.CALIBRATION)], gives_feedback=True)
    add_picture(study, "astronaut", tmp_path, duration_s=4)
    page = open_page(portrait_camera)
    consent(page, f"{server.url}/join/{study.link_key}/")
    get_ready(page)
    for _ in range(2):
        expect(page.get_by_role("button", name="Go on without")).to_be_hidden()
        begin_calibrating(page)
        page.keyboard.press("Escape")
    expect(page.locator("#prompt")).to_contain_text("Looks like")
    press(page, "Go on without")
    expect(page.locator("img.stimulus")).to_be_visible()
    page.wait_for_timeout(300)
    set_hidden(True)
    page.wait_for_timeout(1000)
    set_hidden(False)
    expect(page.get_by_text(THANKS)).to_be_visible()

    [shown], [hold] = (events_of(Participant.objects.get(), kind) for kind in ("stimulus", "hold"))
    assert hold.label == "paused"
    assert hold.duration_s >= 1
    assert shown.duration_s - hold.duration_s == pytest.approx(4, abs=0.3)


def test_calibrating_is_offered_again_after_leaving_full_screen_and_asked_for_after_a_reload(
    server, open_page, researcher, portrait_camera, tmp_path
):
    def get_ready_with_voice():
        get_ready(page)
        press(page, "Take my calm voice")
        expect(page.get_by_text("Read this aloud")).to_be_visible()
        press(page, "Continue")

    study = open_study(researcher, [Step(Kind.CALIBRATION), RATING], signals=["eyes", "voice"])
    add_picture(study, "astronaut", tmp_path)
    page = open_page(portrait_camera)
    page.add_init_script(EASY_CALIBRATION)
    consent(page, f"{server.url}/join/{study.link_key}/")
    get_ready_with_voice()
    begin_calibrating(page)
    expect(page.get_by_text("The calibration is good")).to_be_visible()
    press(page, "Continue")
    expect(page.get_by_text(RATING.text)).to_be_visible()
    page.evaluate("document.exitFullscreen()")
    expect(page.locator("#calibration-news")).to_contain_text("left full screen")
    rate(page, 1)
    expect(page.get_by_role("button", name="Go on without")).to_be_visible()
    eventually(lambda: len(Participant.objects.get().completed_items()) == 2)

    page.reload()
    get_ready_with_voice()
    expect(page.get_by_role("button", name="Calibrate")).to_be_visible()
    expect(page.get_by_role("button", name="Go on without")).to_be_hidden()
    begin_calibrating(page)
    expect(page.get_by_text("The calibration is good")).to_be_visible()
    press(page, "Continue")
    expect(page.get_by_text(THANKS)).to_be_visible()


def test_a_preview_needs_no_camera_stores_nothing_and_can_skip(server, open_page, researcher, tmp_path):
    study = open_study(researcher, [Step(Kind.CALIBRATION)])
    add_picture(study, "astronaut", tmp_path, duration_s=600)
    add_steps(study, RATING)
    page = open_page()
    sign_in(page, server.url, "researcher")
    page.goto(f"{server.url}{study.get_absolute_url()}preview/")
    press(page, "Begin")
    press(page, "Go on without")
    expect(page.locator("img.stimulus")).to_be_visible()
    press(page, "Skip")
    rate(page, 3)
    expect(page.get_by_text("The end of the preview")).to_be_visible()
    page.get_by_role("link", name="Back to the design").click()
    expect(page.get_by_role("link", name="Edit settings")).to_be_visible()
    assert not Participant.objects.exists()
