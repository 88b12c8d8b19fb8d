"""Asking the same thing in other words, because students will."""

import random
import tomllib
from dataclasses import replace
from pathlib import Path

from models.data.public_sets import Split
from models.decanlp.readers import Case

WORDINGS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def either(options: list[str], rng: random.Random) -> str:
    """The options as "a, b or c", shuffled so that a label's place never gives it away."""
    *others, last = rng.sample(options, len(options))
    return ", ".join(others) + rng.choice([" or ", ", or "] if len(others) > 1 else [" or "]) + last


def reworded(task: str, case: Case, split: Split, rng: random.Random) -> Case:
    wording, parts = WORDINGS.get(task, {}), dict(case.parts)
    if "labels" in wording:
        labels = rng.choice(wording["labels"])
        parts["options"] = either(labels, rng)
        case = replace(case, answers=(labels[wording["labels"][0].index(case.answers[0])],))
    if "contexts" in wording:
        case = replace(case, context=rng.choice(wording["contexts"]).format(**parts))
    question = rng.choice(wording[split]).format(**parts) if split in wording else case.question
    if rng.random() < 0.25:  # typed in a hurry
        question = question[0].lower() + question[1:].rstrip("?.")
    elif rng.random() < 0.5:
        question = question[0].upper() + question[1:]
    return replace(case, question=question)
