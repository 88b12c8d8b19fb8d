"""The order of the course. A new lesson needs one line here."""

import streamlit as st

from assets import ASSETS
from lessons import ask, cloze, elmo, embeddings, gpt, next_sentence, start, ulmfit
from lessons.kit.frame import pages_for

COURSE = {
    "": [start.LESSON],
    "Reuse features": [embeddings.LESSON, elmo.LESSON],
    "Fine-tune it all": [ulmfit.LESSON, gpt.LESSON, cloze.LESSON, next_sentence.LESSON],
    "Just ask": [ask.LESSON],
}


def show_course() -> None:
    st.set_page_config(page_icon=str(ASSETS / "icon.svg"), layout="wide", initial_sidebar_state=255)
    st.logo(str(ASSETS / "logo.svg"), size="large", icon_image=str(ASSETS / "icon.svg"))
    st.navigation(pages_for(COURSE), expanded=True).run()
