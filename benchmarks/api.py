"""Each API call beside plain fp32 transformers: `python -m benchmarks.api`."""

import time
from collections.abc import Callable, Iterator
from itertools import islice
from statistics import fmean
from typing import Any

import transformers

from benchmarks import inputs, plain
from models import bert, decanlp, gpt
from models.embeddings import embed

Call = Callable[..., Any]


def compare(
    name: str, ours: Call, theirs: Call, cases: Iterator[tuple[str, ...]], count: int
) -> None:
    """The mean time over `count` inputs, taken in turns, after one input to warm up."""
    times: list[list[float]] = [[], []]
    for case in islice(cases, count + 1):
        for call, taken in zip((ours, theirs), times, strict=True):
            time.sleep(0.03)  # torch's threads spin for a while after their work
            start = time.perf_counter()
            call(*case)
            taken.append(1000 * (time.perf_counter() - start))
    our_time, their_time = (fmean(taken[1:]) for taken in times)
    print(
        f"| {name} | {our_time:,.0f} ms | {their_time:,.0f} ms | {their_time / our_time:.2f}× |",
        flush=True,
    )


def main() -> None:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    print("| Call | Ours | Plain | Speed |\n|---|---|---|---|")
    for words, tokens, count in [(12, 15, 40), (112, 128, 20)]:
        source = inputs.passages(words)
        texts = ((" ".join(passage),) for passage in source)
        compare(
            f"Cloze, about {tokens} tokens",
            bert.fill_mask,
            plain.fill_mask,
            ((inputs.cloze(p),) for p in source),
            count,
        )
        compare(
            f"Next sentence, about {tokens}",
            bert.next_sentence,
            plain.next_sentence,
            map(inputs.pair, source),
            count,
        )
        compare(f"Embeddings, about {tokens}", embed, plain.embed, texts, count)
        compare(f"Next word, about {tokens}", gpt.next_words, plain.next_words, texts, count)
    texts = ((" ".join(passage),) for passage in inputs.passages(12))
    compare("GPT, 40 new tokens", lambda text: list(gpt.generate(text)), plain.generate, texts, 3)
    # The adapter is switched off, which saves no time, so that both sides write equally long.
    compare(
        "Ask, over the ten tasks",
        lambda *case: decanlp.ask(*case, "published"),
        plain.ask,
        inputs.questions(),
        20,
    )


if __name__ == "__main__":
    main()
