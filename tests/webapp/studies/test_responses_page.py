import re

from analysis.studies.design import Kind, Step
from tests.harness.simulated_study import simulate
from tests.harness.studies import open_study


def turning_the_head_to_loud_sounds(item, times_s):
    is_turned = (item.level_db == -30) & (times_s > 0.41) & (times_s < 2)
    return {"gaze_yaw_deg": 0, "yaw_deg": 25 * is_turned}


def test_the_page_gives_planted_responses_and_its_plots_have_room_for_them(researcher, member):
    trials = {"frequencies_hz": (1000,), "levels_db": (-60, -30), "sides": ("left",), "repeats": 3}
    timing = {"duration_s": 3, "wait_s": 2, "longest_wait_s": 3}
    study = open_study(researcher, [Step(Kind.LISTENING, **trials, **timing)])
    simulate(study, turning_the_head_to_loud_sounds, rate=25)
    page = member.get(f"{study.get_absolute_url()}responses/").text
    text = " ".join(re.sub("<[^>]+>", " ", page).split())
    assert re.search(r"-60 dB all 0 of \d 0%", text)
    assert re.search(r"-30 dB all 3 of 3 100% \(44 to 100\) 100 points \(.*?\) 3, 0 0.42 s", text)
    assert "30° left" in text
