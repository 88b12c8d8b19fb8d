"""The decaScore: ten metrics, each from 0 to 100, added up."""

import random
from collections import defaultdict, deque
from collections.abc import Iterator

from models.decanlp.asking import load, write_answer
from models.decanlp.readers import Case
from models.decanlp.tasks import HELD_ASIDE, TASKS
from models.decanlp.wordings import reworded


def drawn_cases(name: str, share: float = 1.0) -> list[Case]:
    """A fixed random draw of the task's usual size, times `share`. Dialogues stay whole."""
    task = (TASKS | HELD_ASIDE)[name]
    groups = defaultdict(list)
    for index, case in enumerate(task.read("test")):
        groups[index if case.dialogue is None else case.dialogue].append(case)
    cases: list[Case] = []
    for group in random.Random(0).sample(list(groups.values()), len(groups)):
        if len(cases) < task.cases * share:
            cases += group
    return cases


def scores(
    model: str, share: float = 1.0, *, reword: bool = False
) -> Iterator[tuple[str, float, int]]:
    """Yield (task, score, number of cases) for the ten tasks, then for those held aside."""
    t5, rng = load(model), random.Random(0)
    for name, task in (TASKS if reword else TASKS | HELD_ASIDE).items():
        cases = drawn_cases(name, share)
        if reword:
            cases = [reworded(name, case, "test", rng) for case in cases]
        prompts = (t5.codec.encode_prompt(case.question, case.context) for case in cases)
        answers = (deque(write_answer(t5, prompt), maxlen=1).pop().text for prompt in prompts)
        yield name, task.score(list(zip(cases, answers, strict=True))), len(cases)
