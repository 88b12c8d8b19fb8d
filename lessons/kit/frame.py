"""The frame that draws every lesson: question, try it, what you saw, quiz, code, paper."""

import random
import re
from functools import cache, partial
from html import escape
from pathlib import Path

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from assets import ASSETS
from lessons.kit import inputs
from lessons.kit.guard import guarded
from lessons.kit.lesson import Lesson, Step, Values
from lessons.kit.palette import COLOURS
from models.runtime.shared import import_late
from models.text import MAX_CHARACTERS

STYLE = f"<style>{Path(__file__).with_name('style.css').read_text(encoding='utf-8')}</style>"


def pages_for(course: dict[str, list[Lesson]]) -> dict[str, list[StreamlitPage]]:
    order = [lesson for lessons in course.values() for lesson in lessons]
    following = dict(zip((lesson.path for lesson in order), order[1:], strict=False))
    pages = {
        lesson.path: st.Page(
            partial(draw_lesson, lesson, following.get(lesson.path)),
            title=lesson.menu,
            url_path=lesson.path or "start",
            default=not lesson.path,
        )
        for lesson in order
    }
    st.session_state["pages"] = pages
    return {part: [pages[lesson.path] for lesson in lessons] for part, lessons in course.items()}


def link_to(path: str, label: str | None = None) -> None:
    st.page_link(st.session_state["pages"][path], label=label, icon=":material/arrow_forward:")


def draw_lesson(lesson: Lesson, following: Lesson | None) -> None:
    st.html(f"{STYLE}<style>:root{{--model:{COLOURS[lesson.colour]}}}</style>")
    values = inputs.current_values(lesson)
    st.title(lesson.title, anchor=False)
    st.markdown(lesson.prose["question"])
    experiment = st.container(key="experiment")
    warm_up = import_late("lessons.kit.warm_up")
    with st.container(key="reading"):
        for step in reading_steps(lesson):
            st.header(step.title)
            step.draw(values)
        if following:
            link_to(following.path, f"Next: {following.title}")
    # Drawn last, so that the text is on screen while a model loads.
    with experiment:
        _draw_experiment(lesson, values)
        if lesson.footnote:
            st.caption(lesson.footnote)
    warm_up.load_models()


def reading_steps(lesson: Lesson) -> list[Step]:
    return [
        Step("What you just saw", lambda _: draw_prose(lesson.prose["what you just saw"])),
        *lesson.further,
        Step("Check yourself", lambda _: _draw_quiz(lesson)),
        Step("The code", partial(_draw_code, lesson)),
        Step("The paper", lambda _: draw_prose(lesson.prose["the paper"])),
    ]


def draw_prose(markdown: str) -> None:
    """Our own Markdown. A line `{{name}}` stands for assets/diagrams/name.html."""
    for index, part in enumerate(re.split(r"(?m)^\{\{(.+)\}\}$", markdown)):
        if index % 2:
            st.html(_diagram(part))
        elif part.strip():
            st.markdown(part)


def code_for(lesson: Lesson, values: Values) -> str:
    literals = {name: repr(v if len(v) <= MAX_CHARACTERS else "") for name, v in values.items()}
    return re.sub(r"\{(\w+)\}", lambda name: literals[name[1]], lesson.code.strip())


def _draw_experiment(lesson: Lesson, values: Values) -> None:
    inputs.draw_presets(lesson, values)
    inputs.draw_fields(lesson)
    if preset := inputs.active_preset(lesson, values):
        st.html(f'<p class="note">{escape(preset.note)}</p>')
    if len(lesson.views) == 1:
        with guarded():
            lesson.views[0].draw(values)
        return
    titles, name = [view.title for view in lesson.views], inputs.key(lesson, "view")
    linked = st.query_params.get("view")
    if name not in st.session_state:  # the student has just arrived, or come back
        last = st.session_state.get(f"{name}.last")
        st.session_state[f"{name}.first"] = linked if linked in titles else last
    tabs = st.tabs(titles, default=st.session_state[f"{name}.first"], key=name, on_change="rerun")
    for view, tab in zip(lesson.views, tabs, strict=True):
        if tab.open:  # only what is on view is computed
            st.session_state[f"{name}.last"] = view.title
            if view is lesson.views[0]:
                st.query_params.pop("view", None)
            elif linked != view.title:
                st.query_params["view"] = view.title
            with tab, guarded():
                view.draw(values)


@st.fragment
def _draw_quiz(lesson: Lesson) -> None:
    for number, question in enumerate(lesson.quiz):
        reasons = dict(
            random.Random(question.ask).sample(
                [question.right, *question.wrong], 1 + len(question.wrong)
            )
        )
        name = inputs.key(lesson, f"quiz {number}")
        chosen = st.radio(f"**{question.ask}**", reasons, None, key=name, persist_state="session")
        if chosen == question.right[0]:
            st.success(f"Right. {reasons[chosen]}")
        elif chosen:
            st.info(f"Not quite. {reasons[chosen]}")


def _draw_code(lesson: Lesson, values: Values) -> None:
    st.code(code_for(lesson, values), wrap_lines=True)


@cache
def _diagram(name: str) -> str:
    return (ASSETS / "diagrams" / f"{name}.html").read_text(encoding="utf-8")
