import json
import random
from argparse import ArgumentParser
from dataclasses import replace

import pytest
from PIL import Image
from skimage.data import astronaut

from analysis.errors import MienError
from analysis.evaluation.folder import read_folder
from analysis.evaluation.scores import Outcome, Scores
from analysis.evaluation.table import COLUMNS, read_table
from analysis.evaluation.trials import evaluate, fit_in_folds
from analysis.expression.measures import measure
from analysis.expression.models import load_model
from analysis.expression.samples import with_own_neutral
from analysis.face.locators import get_locator
from tests.analysis.expression.faces import BROWS_UP, REST, SMILE, SURPRISE
from webapp.commands import evaluate as command

ROWS = [
    [f"p{person}", label, *(f"{value:.4f}" for value in measure(REST + person / 9 * BROWS_UP + movement))]
    for person in range(4)
    for label, movement in (("neutral", 0), ("smile", SMILE), ("surprise", SURPRISE))
]
TABLE = "".join(",".join(row) + "\n" for row in [COLUMNS, *ROWS])


@pytest.fixture
def table(tmp_path):
    def write(text=TABLE):
        (tmp_path / "table.csv").write_text(text, encoding="utf-8")
        return tmp_path / "table.csv"

    return write


@pytest.fixture
def run(capsys):
    def run_command(*words):
        parser = ArgumentParser()
        command.add_arguments(parser)
        command.run(parser.parse_args(map(str, words)))
        return capsys.readouterr().out

    return run_command


def test_scores_weigh_each_expression_alike_and_count_unknown_as_a_miss():
    outcomes = [Outcome("a", "smile", "smile", ("smile",))] * 8 + [
        Outcome("a", "fear", "surprise", ("surprise", "anger", "fear")),
        Outcome("a", "fear", None, ()),
    ]
    assert Scores.of(outcomes) == Scores(10, balanced_accuracy=0.5, coverage=0.75, mean_set_size=2, unknown=0.25)


@pytest.mark.parametrize(
    "text",
    [
        TABLE.replace(",", ";").replace(".", ","),
        "\ufeffMy study\n\n" + TABLE.replace(",", "\t").replace("\n", "\r\n\r\n"),
        TABLE.upper().replace("_", " ").replace("SMILE", "Happy"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(table, text):
    def content(path):
        return [(each.person, each.label, each.fingerprint) for each in read_table(path).samples]

    assert content(table(text)) == content(table())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TABLE.replace("lip_gap", "gap"), "lacks these columns: lip_gap"),
        (TABLE.replace("smile", "smirk"), "Line 3: 'smirk'"),
        (TABLE.replace("0.1030", "nan"), "Line 2: eye_opening"),
        (TABLE.replace("0.1030", ""), "Line 2: eye_opening"),
        (TABLE.replace(".", ","), "Line 2 has 34 cells"),
        ("", "lacks these columns"),
    ],
)
def test_a_bad_table_is_refused_with_the_cause(table, text, cause):
    with pytest.raises(MienError, match=cause):
        read_table(table(text))


def test_a_folder_gives_its_faces_and_says_what_it_skipped(tmp_path):
    for name in ("Happy", "misc"):
        (tmp_path / name).mkdir()
    Image.fromarray(astronaut()).save(tmp_path / "Happy" / "a.jpg")
    Image.new("RGB", (99, 99)).save(tmp_path / "Happy" / "b.png")
    dataset = read_folder(tmp_path, get_locator())
    assert [(each.person, each.label) for each in dataset.samples] == [("a", "smile")]
    assert set(dataset.skipped) == {"Happy/b.png", "misc/"}
    assert [each.likeliest for each in evaluate(load_model(), dataset.samples).outcomes] == ["smile"]


def test_a_neutral_is_never_compared_with_itself_or_its_copy(table):
    samples = read_table(table()).samples
    assert {sample.label for sample, _ in with_own_neutral(samples * 2)} == {"smile", "surprise"}


def test_no_fold_is_fitted_on_what_it_scores_even_under_another_name(table):
    samples = read_table(table()).samples
    copies = [replace(each, person="twin") for each in samples if each.person == "p0"]
    folds = list(fit_in_folds(load_model(), [*samples, *copies]))
    assert [len({each.person for each in held_out}) for _, held_out in folds] == [1] * 5
    assert all(each.fingerprint not in fitted.fingerprints for fitted, held_out in folds for each in held_out)


def test_new_people_score_the_shipped_model_unless_a_refit_is_asked_for(table, run):
    report = json.loads(run(table(), "--json"))
    assert (report["scored"], report["balanced_accuracy"], report["used_only_as_neutral"]) == ("shipped", 1, 4)
    assert "refitted on this dataset alone" in run(table(), "--refit")


def test_people_whom_the_fit_saw_are_scored_in_folds_and_meet_the_targets(data, run):
    report = json.loads(run(data / "posed_measures.csv", "--json"))
    assert (report["scored"], report["folds"]) == ("refitted", 13)
    assert report["balanced_accuracy"] >= 0.69
    assert report["coverage"] >= 0.85
    assert report["mean_set_size"] <= 1.8


def test_shuffled_labels_give_chance(data):
    samples = read_table(data / "posed_measures.csv").samples
    posed = [each for each in samples if each.label != "neutral"]
    labels = random.Random(0).sample([each.label for each in posed], len(posed))
    shuffled = [replace(each, label=label) for each, label in zip(posed, labels, strict=True)]
    trial = evaluate(load_model(), shuffled + [each for each in samples if each.label == "neutral"])
    assert Scores.of([each for each in trial.outcomes if each.truth != "neutral"]).balanced_accuracy < 1 / 6 + 0.06
