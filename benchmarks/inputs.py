"""Distinct real texts, so that no cache of results can answer."""

import random
from collections.abc import Iterator
from itertools import cycle

import regex

from models.data.downloads import fetch_text
from models.decanlp.tasks import TASKS


def passages(words: int) -> Iterator[list[str]]:
    """Consecutive stretches of WikiText-2's plain words."""
    text = [
        w for w in fetch_text("wikitext2/wikitext-test.txt").split() if w.isascii() and w.isalpha()
    ]
    return (text[start : start + words] for start in range(0, len(text) - words, words))


def sentences(count: int) -> list[str]:
    """A fixed random draw of WikiText-2's whole sentences, with their punctuation."""
    text = regex.sub(r" @(.)@ ", r"\1", fetch_text("wikitext2/wikitext-test.txt"))
    found = regex.findall(r"(?m)(?<=^ | \. )[A-Z][^\n]*? \.(?= )", text)
    usable = [s for s in found if s.isascii() and "<unk>" not in s and len(s.split()) > 5]
    return random.Random(0).sample(usable, count)


def cloze(words: list[str]) -> str:
    middle = len(words) // 2
    return " ".join([*words[:middle], "[MASK]", *words[middle + 1 :]]) + "."


def pair(words: list[str]) -> tuple[str, str]:
    return " ".join(words[: len(words) // 2]), " ".join(words[len(words) // 2 :])


def questions() -> Iterator[tuple[str, str]]:
    """The ten tasks in turn."""
    for cases in cycle([iter(list(task.read("test"))[::3]) for task in TASKS.values()]):
        case = next(cases)
        yield case.question, case.context
