"""A lab's data: a built-in set, or a file that lives only in this student's session."""

from dataclasses import dataclass

import streamlit as st

from lessons.kit import markup
from models.data.experiments import Dataset, built_in, split
from models.data.labelled import examples_from, likely_columns
from models.data.tables import MAX_ROWS, Table, read_table
from models.errors import InputError, LabError, UnavailableError
from models.text import is_foreign


@dataclass(frozen=True)
class Prepared:
    dataset: Dataset
    summary: str


def chosen_dataset(name: str) -> Dataset:
    if name == "own":
        if not (prepared := st.session_state.get("own.prepared")):
            raise InputError("Add a file first, in the tab called Your file.")
        dataset: Dataset = prepared.dataset
        return dataset
    try:
        return built_in(name)
    except UnavailableError as error:
        raise UnavailableError(
            f"{error} The bundled sample and your own file need no network."
        ) from error


def draw_own_file() -> bool:
    """Upload, preview and column choice. Returns whether a usable file is ready."""
    state = st.session_state
    left, right = st.columns(2)
    left.file_uploader(
        f"A CSV, TSV or xlsx file with a text and a label column, up to {MAX_ROWS:,} rows",
        key="own.upload",
        on_change=lambda: _read(state["own.upload"] and state["own.upload"].getvalue()),
    )
    right.text_area(
        "Or paste rows from a spreadsheet",
        key="own.pasted",
        persist_state="session",
        on_change=lambda: _read(state["own.pasted"].strip().encode(errors="replace")),
    )
    if isinstance(table := state.get("own.table"), LabError):
        raise InputError(str(table))
    if table is None:
        st.html(markup.note("Your file stays in the server's memory, and only you can see it."))
        return False
    columns = tuple(
        place.selectbox(
            f"{role} column", table.columns, None, key=f"own.{role}", persist_state="session"
        )
        for place, role in zip(st.columns(2), ["Text", "Label"], strict=True)
    )
    preview = markup.table(table.columns, [[cell[:120] for cell in row] for row in table.rows[:4]])
    st.html(markup.card(f"The first of {len(table.rows):,} rows", preview, source=""))
    if state.get("own.columns") != columns:
        state["own.columns"] = state["own.prepared"] = None
        state["own.prepared"], state["own.columns"] = _prepared(table, *columns), columns
    st.html(markup.note(state["own.prepared"].summary))
    return True


def _read(content: bytes | None) -> None:
    state = st.session_state
    state["own.table"] = state["own.prepared"] = state["own.columns"] = None
    try:
        if content is not None:
            state["own.table"] = read_table(content)
            state["own.Text"], state["own.Label"] = likely_columns(state["own.table"])
    except LabError as error:
        state["own.table"] = error


def _prepared(table: Table, text_column: str | None, label_column: str | None) -> Prepared:
    labelled = examples_from(table, text_column, label_column)
    readable = [example for example in labelled.examples if not is_foreign(example.text)]
    foreign = len(labelled.examples) - len(readable)
    if foreign > len(readable):
        raise InputError(
            f"This model learnt from English, and cannot read {foreign:,} of these texts."
        )
    dataset = split(readable)
    return Prepared(
        dataset,
        f"{len({example.label for example in readable})} classes: {len(dataset.train):,} texts to "
        f"train on and {len(dataset.test):,} to test on. Rows dropped: {labelled.incomplete:,} "
        f"without a text or label, {dataset.duplicates:,} with a repeated text, {foreign:,} in a "
        "script that the English model cannot read.",
    )
