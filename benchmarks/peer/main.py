"""The app that a teacher might write in an afternoon. It reads the same links as ours."""

from functools import partial

import streamlit as st

from benchmarks import plain

WORK = {
    "cloze": lambda text: [(guess["token_str"], guess["score"]) for guess in plain.fill_mask(text)],
    "gpt": lambda text: plain.next_words(text).values.tolist(),
    "next-sentence": plain.next_sentence,
    "ask": plain.ask,
}


def page(path: str) -> None:
    st.title(path)
    values = {name: st.text_input(name, value) for name, value in st.query_params.items()}
    if values:
        st.text(f"live answer: {WORK[path](**values)}")


st.navigation([st.Page(partial(page, path), title=path, url_path=path) for path in WORK]).run()
