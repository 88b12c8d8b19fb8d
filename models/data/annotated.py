"""Public sets in which single words are labelled. We use them only to evaluate."""

from collections import Counter
from dataclasses import dataclass

from models.data.downloads import fetch_text, manifest
from models.data.public_sets import Split

SENTENCES_PER_SENSE, LONGEST_SENTENCE = 50, 80


@dataclass(frozen=True)
class Tagged:
    words: tuple[str, ...]
    tags: dict[int, str]  # by position


def parts_of_speech(split: Split) -> list[Tagged]:
    """Universal Dependencies English EWT. We fit on its development split."""
    content = fetch_text(f"ud_ewt/en_ewt-ud-{'dev' if split == 'train' else 'test'}.conllu")
    sentences = []
    for block in content.strip().split("\n\n"):
        rows = [row for line in block.split("\n") if (row := line.split("\t"))[0].isdigit()]
        sentences.append(
            Tagged(tuple(row[1] for row in rows), dict(enumerate(row[3] for row in rows)))
        )
    return sentences


def word_senses(split: Split) -> list[Tagged]:
    """CoarseWSD-20 (Loureiro et al. 2021): the first sentences of each sense, tagged "bank/0"."""
    names = [
        name
        for name in manifest()
        if name.startswith("coarsewsd20/") and name.endswith(f"/{split}.data.txt")
    ]
    sentences, taken = [], Counter[str]()
    for name in names:
        rows = fetch_text(name).strip().split("\n")
        for row, sense in zip(
            rows, fetch_text(name.replace(".data.", ".gold.")).split(), strict=True
        ):
            position, sentence = row.split("\t")
            words, tag = tuple(sentence.split()), f"{name.split('/')[1]}/{sense}"
            if len(words) <= LONGEST_SENTENCE and taken[tag] < SENTENCES_PER_SENSE:
                taken[tag] += 1
                sentences.append(Tagged(words, {int(position): tag}))
    return sentences
