"""Distinct real texts, so that no cache of results can answer."""

from collections.abc import Iterator
from itertools import cycle

from models.data.downloads import fetch_text
from models.decanlp.tasks import TASKS


def passages(words: int) -> Iterator[list[str]]:
    """Consecutive stretches of WikiText-2's plain words."""
    text = [
        w for w in fetch_text("wikitext2/wikitext-test.txt").split() if w.isascii() and w.isalpha()
    ]
    return (text[start : start + words] for start in range(0, len(text) - words, words))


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
