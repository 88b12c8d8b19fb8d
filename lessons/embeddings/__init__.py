"""One word, two meanings: static vectors against contextual ones."""

import numpy as np
import streamlit as st

from lessons.kit import charts, inputs, markup
from lessons.kit.frame import draw_prose
from lessons.kit.guard import guarded
from lessons.kit.lesson import Step, Values, read_lesson
from models.embeddings import embed, static_neighbours
from models.errors import InputError
from models.probes import senses
from models.probes.senses import Use

MODELS = ["bert", "gpt"]


def chosen_uses(values: Values) -> tuple[Use, Use]:
    """The word in each sentence. Where it occurs twice, the student picks."""
    chosen = []
    for name in ("first", "second"):
        uses = senses.find_uses(values[name], values["word"], f"{name} sentence")
        number = 1
        if len(uses) > 1:
            label = f"The word occurs {len(uses)} times in the {name} sentence. Which one?"
            key = f"occurrence {name} of {len(uses)}"
            number = st.radio(
                label, range(1, len(uses) + 1), horizontal=True, key=key, persist_state="session"
            )
        chosen.append(uses[number - 1])
    return chosen[0], chosen[1]


def similarity(values: Values) -> None:
    first, second = chosen_uses(values)
    control_word = values["word"].strip().lower() if senses.gallery(values["word"]) else "bank"
    own_control = None
    try:
        for column, model in zip(st.columns(len(MODELS)), MODELS, strict=True):
            if values["control"].strip():
                own_control = senses.find_uses(
                    values["control"], values["word"], "control sentence"
                )[0]
            pair = senses.similarity_by_layer(first, second, model)
            if own_control:
                name, control = (
                    "first and control",
                    senses.similarity_by_layer(first, own_control, model),
                )
            else:
                name = f"control: same-sense “{control_word}”"
                control = senses.gallery_similarity(control_word, model, same_sense=True)
            layers = range(len(pair))
            with column:
                charts.draw(
                    [
                        charts.line("your two sentences", layers, list(pair), model),
                        charts.line(name, layers, list(control), "baseline", "dash"),
                    ],
                    f"{markup.NAMES[model]}: 1.00 alone, {pair[-1]:.2f} on top",
                    "live",
                    f"similarity {model}",
                    xaxis={
                        "title": {"text": "layer (0 is the word alone)"},
                        "dtick": 1 + len(pair) // 8,
                    },
                    yaxis={
                        "title": {"text": "cosine similarity"},
                        "range": [min(0, float(pair.min())), 1.05],
                    },
                )
    finally:  # a mistake in this field must not hide the field
        inputs.draw_field(LESSON, "control")


def sense_map(values: Values) -> None:
    try:
        uses = [*chosen_uses(values), *senses.own_uses(values["more"], values["word"])]
        _map_by_layer(uses + senses.gallery(values["word"]))
    finally:
        inputs.draw_field(LESSON, "more")


@st.fragment
def _map_by_layer(uses: list[Use]) -> None:
    with guarded():
        if len(uses) < 3:
            words = ", ".join(senses.GALLERY_WORDS)
            raise InputError(
                f"Add some sentences below to draw a map. We have samples for {words}."
            )
        depth = st.slider("Layer: drag it down to 0, the word alone", 0, 12, 8, key="map layer")
        for column, model in zip(st.columns(len(MODELS)), MODELS, strict=True):
            maps = senses.maps_by_layer(uses, model)
            layer = min(depth, len(maps) - 1)
            with column:
                title = f"{markup.NAMES[model]}, layer {layer}"
                charts.draw_sense_map(
                    uses, maps[layer], float(np.abs(maps).max()), title, f"map {model}"
                )
                st.html(_nearest(uses, model, layer))


def _nearest(uses: list[Use], model: str, layer: int) -> str:
    if layer == 0:
        return markup.note("Every use is the same point, so none is nearer than another.")
    return "".join(
        markup.card(
            f"Nearest to sentence {number}",
            markup.table(
                ["use", "sense", "cosine"],
                [
                    [other.sentence, other.sense or "yours", f"{cosine:.2f}"]
                    for other, cosine in senses.nearest_uses(use, uses, model, layer, 2)
                ],
            ),
            model,
        )
        for number, use in enumerate(uses[:2], 1)
    )


def static_vector(values: Values) -> None:
    uses, cards = chosen_uses(values), []
    for model in ("bert", "gpt"):
        vectors = [use.vectors(model) for use in uses]
        rows = [
            [f"{name}, sentence {number}", *(f"{x:+.3f}" for x in vector[layer][:3]), "…"]
            for name, layer in [("Layer 0", 0), ("Top layer", -1)]
            for number, vector in enumerate(vectors, 1)
        ]
        neighbours = static_neighbours(values["word"].strip(), model)
        body = (
            markup.table([f"{vectors[0].shape[1]} numbers", "1st", "2nd", "3rd", ""], rows)
            + markup.note("Nearest words to the layer-0 vector:")
            + markup.chips(map(markup.chip, neighbours))
        )
        cards.append(markup.card(markup.NAMES[model], body, model))
    st.html(markup.side_by_side(cards))
    draw_prose(LESSON.prose["static"])


def pieces(values: Values) -> None:
    uses, cards = chosen_uses(values), []
    for model, method in [("bert", "WordPiece"), ("gpt", "byte-pair encoding")]:
        body = ""
        for use in uses:
            embedding = embed(use.sentence, model)
            body += markup.highlighted(use.sentence, use.span)
            body += markup.piece_chips((p for word in embedding.pieces for p in word), use.span)
            unknown = [
                w for w, lost in zip(embedding.words, embedding.unknown, strict=True) if lost
            ]
            body += markup.note(f"Not in its vocabulary: {' '.join(unknown)}") if unknown else ""
        cards.append(markup.card(f"{markup.NAMES[model]}: {method}", body, model))
    st.html(markup.side_by_side(cards))
    draw_prose(LESSON.prose["pieces"])


LESSON = read_lesson(
    __file__,
    [
        Step("Similarity by layer", similarity),
        Step("Map of uses", sense_map),
        Step("The static vector", static_vector),
        Step("Word pieces", pieces),
    ],
)
