"""Each step gathers its input, calls `models`, and draws the result."""

import tomllib
from pathlib import Path

import streamlit as st

from lessons.ask import LESSON
from lessons.kit import charts, inputs, markup
from lessons.kit.frame import draw_prose
from lessons.kit.lesson import Step, Values
from lessons.kit.streaming import draw_as_written
from models import decanlp
from models.decanlp.asking import MAX_ANSWER_TOKENS
from models.errors import InputError
from models.training.records import recorded

MAX_QUESTIONS = 8
GALLERY = tomllib.loads(Path(__file__).with_name("gallery.toml").read_text(encoding="utf-8"))[
    "task"
]
# McCann et al. 2018: the multitask MQAN at the benchmark's launch, on the full data sets.
PUBLISHED_MQAN = {
    "SQuAD": 74.3, "IWSLT": 13.7, "CNN/DM": 24.6, "MNLI": 69.2, "SST": 86.4,
    "QA-SRL": 77.6, "QA-ZRE": 34.7, "WOZ": 84.1, "WikiSQL": 58.7, "MWSC": 48.4,
}  # fmt: skip
TITLES = {"t5": "Flan-T5, after our training on the ten tasks", "published": "Flan-T5 as published"}


def _stream(values: Values, model: str) -> None:
    def card(answer: decanlp.Answer) -> str:
        body = markup.typed(answer.text + ("" if answer.finished else " …"), "large")
        if answer.finished and not answer.text:
            body = markup.note("The model ended its answer without writing anything.")
        return markup.card(TITLES[model], body, "t5" if model == "t5" else "baseline")

    answers = decanlp.stream_answer(values["question"], values["context"], model)
    if not draw_as_written(answers, card).finished:
        st.html(markup.note(f"We stopped the answer at its limit of {MAX_ANSWER_TOKENS} tokens."))


def before_and_after(values: Values) -> None:
    before, after = st.columns(2)
    with after:
        _stream(values, "t5")
    with before:
        _stream(values, "published")


def many_questions(values: Values) -> None:
    left, right = st.columns([2, 3])
    with left:
        inputs.draw_field(LESSON, "more")
    questions = [values["question"], *filter(str.strip, values["more"].split("\n"))]
    if len(questions) > MAX_QUESTIONS:
        raise InputError(
            f"There are {len(questions):,} questions and the limit is {MAX_QUESTIONS}."
        )
    answers = [decanlp.ask(question, values["context"]) for question in questions]
    rows = [
        [q, a.text + ("" if a.finished else " …")] for q, a in zip(questions, answers, strict=True)
    ]
    right.html(
        markup.card("One context, one model", markup.table(["question", "answer"], rows), "t5")
    )


def beyond_the_ten(_: Values) -> None:
    rows = []
    for task in GALLERY:
        answer = decanlp.ask(task["question"], task["context"]).text
        verdict = (
            "✓" if answer.lower() == task["expected"].lower() else f"✗ should be {task['expected']}"
        )
        rows.append([task["kind"], task["question"], task["context"], answer, verdict])
    table = markup.table(["new task", "question", "context", "answer", ""], rows)
    st.html(markup.card("Tasks outside the ten", table, "t5"))
    draw_prose(LESSON.prose["gallery"])


def ten_scores(_: Values) -> None:
    before, after, tasks = (
        recorded("decanlp-published"),
        recorded("decanlp-t5"),
        list(PUBLISHED_MQAN),
    )
    series = [
        ("MQAN, 2018 (published)", PUBLISHED_MQAN, "course"),
        ("Flan-T5 before our training", before["scores"], "baseline"),
        ("after", after["scores"], "t5"),
    ]
    traces = []
    for name, scores, colour in series:
        heights = [scores[task] for task in tasks]
        traces.append(charts.bars(f"{name}: {sum(heights):.1f}", tasks, heights, colour))
    charts.draw(
        traces,
        "Ten scores, and their sum, the decaScore",
        "recorded",
        "scores",
        yaxis={"range": [0, 105]},
    )
    draw_prose(LESSON.prose["scores"])
    st.caption(
        f"Recorded with `{after['command']}`, on {sum(after['cases'][t] for t in tasks):,} cases."
    )


VIEWS = [
    Step("Answer", lambda values: _stream(values, "t5")),
    Step("Before and after", before_and_after),
    Step("Many questions", many_questions),
    Step("Beyond the ten", beyond_the_ten),
    Step("The ten scores", ten_scores),
]
