"""General text for pretraining: any folder of .txt files, one document a file."""

import random
import re
import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal, TypeVar

from models.errors import InputError
from models.text import plain_words

Item = TypeVar("Item")

SHORTEST, LONGEST = 5, 64  # words in a passage
HELD_OUT_ONE_IN = 50
_SENTENCE_BREAK = re.compile(
    r'(?<=[a-z0-9)"]{2}[.?!]) (?=["A-Z])(?<!Mr\. )(?<!Mrs\. )(?<!St\. )(?<!Dr\. )'
)


def read_passages(folder: Path, split: Literal["train", "held out"]) -> list[list[str]]:
    """Passages of one or more whole sentences, as words. Whole documents are held out."""
    files = sorted(folder.rglob("*.txt"))
    chosen = [
        f
        for f in files
        if (zlib.crc32(f.name.encode()) % HELD_OUT_ONE_IN > 0) == (split == "train")
    ]
    rng, passages = random.Random(0), []
    for file in chosen:
        for paragraph in prose_paragraphs(file.read_text(encoding="utf-8-sig", errors="replace")):
            joined: list[list[str]] = []
            for sentence in _SENTENCE_BREAK.split(paragraph):
                words = list(map(sys.intern, plain_words(sentence)))
                if joined and rng.random() < 0.4 and len(joined[-1]) + len(words) <= LONGEST:
                    joined[-1] += words
                else:
                    joined.append(words)
            passages += [words[:LONGEST] for words in joined if len(words) >= SHORTEST]
    if not passages:
        raise InputError(f"{folder} has {len(files)} .txt files, and no {split} sentences in them.")
    return passages


def prose_paragraphs(document: str) -> Iterator[str]:
    """Unwrap the lines, and leave out headings, lists, tables and Wikipedia's footer."""
    for block in re.split(r"\n\s*\n", document.partition('Retrieved from "')[0]):
        paragraph = " ".join(block.split())
        is_table = len(re.findall(r"\S {3,}\S", block)) > 1
        if re.fullmatch(r'[^*#].*[.?!]["”)]?', paragraph) and not is_table:
            yield paragraph


def commonest(passages: Iterable[Sequence[str]], count: int) -> list[str]:
    return [word for word, _ in Counter(w for words in passages for w in words).most_common(count)]


def equal_length_batches(
    passages: Sequence[Sequence[Item]], tokens_per_batch: int, count: int
) -> list[list[Sequence[Item]]]:
    """`count` shuffled batches, each of passages of one length, so that none needs padding."""
    by_length = defaultdict(list)
    for passage in passages:
        by_length[len(passage)].append(passage)
    rng = random.Random(0)
    batches: list[list[Sequence[Item]]] = []
    while len(batches) < count:
        epoch = []
        for length, group in sorted(by_length.items()):
            rng.shuffle(group)
            rows = max(1, tokens_per_batch // length)
            # A short last batch would weigh as much as a full one, so it waits for the next epoch.
            epoch += [group[at : at + rows] for at in range(0, max(1, len(group) - rows + 1), rows)]
        rng.shuffle(epoch)
        batches += epoch
    return batches[:count]


def count_tokens(batches: Iterable[Iterable[Sequence[Item]]]) -> int:
    return sum(len(passage) for batch in batches for passage in batch)
