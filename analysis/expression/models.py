"""Fitted classifiers: the list of them, fitting one, and storing it as plain data."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Self

from analysis.errors import MienError
from analysis.expression.appearance import Appearance
from analysis.expression.background import Background
from analysis.expression.classifiers.gaussian import GaussianClassifier
from analysis.expression.classifiers.interface import Classifier, Example
from analysis.expression.classifiers.rules import RulesClassifier
from analysis.expression.head_motion import HeadMotion
from analysis.expression.measures import NAMES
from analysis.expression.neutral import Neutral, Origin
from analysis.expression.plain import Data
from analysis.expression.samples import Sample, with_own_neutral

_METHODS: dict[str, type[Classifier]] = {"gaussian": GaussianClassifier, "rules": RulesClassifier}
CLASSIFIERS = tuple(_METHODS)
DEFAULT_CLASSIFIER = "gaussian"
SHIPPED_DIR = Path(__file__).parent / "fitted"


@dataclass(frozen=True, eq=False)
class Model:
    classifier: str
    fitted_on: str  # a sentence for a methods section, with credit for the data
    fingerprints: frozenset[str]  # of the samples that the fit saw
    background: Background
    method: Classifier

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.to_data(), sort_keys=True, separators=(",", ":")).encode()).hexdigest()

    @property
    def population_neutral(self) -> Neutral:
        """The average resting face, for a picture of someone whose own is not known."""
        return Neutral(Origin.POPULATION, None, None, Appearance(self.background.population.mean))

    def to_data(self) -> Data:
        return {
            "classifier": self.classifier,
            "fitted_on": self.fitted_on,
            "measures": list(NAMES),
            "parameters": self.method.to_data(),
            **self.background.to_data(),
            "fingerprints": " ".join(sorted(self.fingerprints)),
        }

    @classmethod
    def from_data(cls, data: Data) -> Self:
        try:
            if tuple(data["measures"]) != NAMES:
                raise ValueError("it was fitted on other measures")
            background = Background.from_data(data)
            method = _method_named(data["classifier"]).from_data(data["parameters"], background)
            return cls(
                data["classifier"], data["fitted_on"], frozenset(data["fingerprints"].split()), background, method
            )
        except KeyError as error:
            raise MienError(f"This is not a model that Mien can use: it lacks {error}.") from error
        except (AttributeError, TypeError, ValueError) as error:
            raise MienError(f"This is not a model that Mien can use: {error}.") from error


def fit_model(classifier: str, samples: Sequence[Sample], head_motion: HeadMotion, fitted_on: str) -> Model:
    """Fit a classifier. Pictures do not show head motion, so take that from a shipped model's background."""
    pairs = list(with_own_neutral(samples))
    if len({sample.person for sample, _ in pairs if sample.label != "neutral"}) < 2:
        raise MienError("Fitting needs at least two people, each with a neutral sample and one of an expression.")
    background = Background.fit(samples, head_motion)
    examples = [Example(each.person, each.label, background.cues(each.appearance, rest)) for each, rest in pairs]
    method = _method_named(classifier).fit(examples, background)
    model = Model(classifier, fitted_on, frozenset(sample.fingerprint for sample in samples), background, method)
    # Storing rounds the numbers, and a model must read the same before and after.
    return Model.from_data(model.to_data())


@cache
def load_model(name: str = DEFAULT_CLASSIFIER) -> Model:
    """Return the model that Mien ships for a classifier."""
    _method_named(name)
    return Model.from_data(json.loads((SHIPPED_DIR / f"{name}.json").read_bytes()))


def save_model(model: Model, path: Path) -> None:
    """Write a model as JSON, with each row of numbers on one line."""
    text = json.dumps(model.to_data(), indent=1)
    text = re.sub(r"\[\n[-+.,\de\s]+\]", lambda row: json.dumps(json.loads(row[0])), text)
    path.write_text(text + "\n", encoding="utf-8")


def _method_named(name: str) -> type[Classifier]:
    if name not in _METHODS:
        raise MienError(f"There is no classifier called {name!r}. Choose from: {', '.join(CLASSIFIERS)}.")
    return _METHODS[name]
