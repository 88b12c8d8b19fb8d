"""Plotly charts in the course's style."""

import textwrap
from collections.abc import Mapping, Sequence
from html import escape
from statistics import fmean, stdev
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from lessons.kit.palette import COLOURS
from models.probes.senses import Use
from models.runtime.weights import Array

Trace = dict[str, Any]
DASHES = ["dot", "dashdot", "dash", "longdash", "longdashdot"]
SENSE_STYLES = [("#7A6FE0", "circle"), ("#B5A12B", "square")]


def plain(text: str) -> str:
    """Plotly reads tags in labels, TeX between dollar signs, and %{…} in hover texts."""
    return escape(text, quote=False).replace("$", "&#36;").replace("%{", "%&#123;")


def line(
    name: str, x: Sequence[Any], y: Sequence[float | None], colour: str, dash: str = "solid"
) -> Trace:
    return {
        "type": "scatter",
        "name": plain(name),
        "x": list(x),
        "y": [None if value is None else float(value) for value in y],
        "mode": "lines+markers" if dash == "solid" and len(x) < 30 else "lines",
        "line": {"color": COLOURS[colour], "dash": dash, "width": 3},
    }


def bars(name: str, x: Sequence[str], y: Sequence[float], colour: str) -> Trace:
    return {
        "type": "bar",
        "name": plain(name),
        "x": [plain(label) for label in x],
        "y": list(y),
        "marker": {"color": COLOURS[colour]},
        "texttemplate": "%{y:.0f}",
        "textposition": "outside",
        "cliponaxis": False,
    }


def draw(
    traces: list[Trace], title: str, source: str, key: str, height: int = 300, **layout: Any
) -> None:
    """`source` says where the numbers come from: live, recorded or published."""
    settings = {
        "template": {},  # Streamlit's theme supplies the look; copying Plotly's own is slow
        "title": {"text": f"{plain(title)}  <sub>{source.upper()}</sub>", "font": {"size": 16}},
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 34, "b": 10},
        "legend": {"orientation": "h", "yref": "container", "y": 0, "font": {"size": 14}},
        "dragmode": False,  # on a phone, dragging should scroll the page
    }
    for axis in ("xaxis", "yaxis"):
        layout[axis] = {"automargin": True, "tickfont": {"size": 14}} | layout.get(axis, {})
        layout[axis].get("title", {})["standoff"] = 4 if axis == "xaxis" else 10
    figure = go.Figure(traces, settings | layout, _validate=False)
    config = {
        "displaylogo": False,
        "modeBarButtons": [["toImage"]],
        "toImageButtonOptions": {"scale": 3},
    }
    st.plotly_chart(figure, key=key, config=config, alt=title)


def draw_sense_map(uses: Sequence[Use], points: Array, reach: float, title: str, key: str) -> None:
    """Uses of one word as points. The student's own, which have no known sense, are numbered."""
    traces = []
    senses = list(dict.fromkeys(use.sense for use in uses if use.sense))
    for sense, (colour, symbol) in [
        *zip(senses, SENSE_STYLES, strict=False),
        ("", ("#8A8F99", "diamond-open")),
    ]:
        chosen = [index for index, use in enumerate(uses) if use.sense == sense]
        hover = [
            "<br>".join(map(plain, textwrap.wrap(uses[i].sentence, 44, max_lines=5)))
            for i in chosen
        ]
        traces.append(
            {
                "type": "scatter",
                "name": sense or "your sentences",
                "hovertext": hover,
                "hoverinfo": "text",
                "x": points[chosen, 0].round(4).tolist(),
                "y": points[chosen, 1].round(4).tolist(),
                "mode": "markers" if sense else "markers+text",
                "textposition": "top center",
                "text": [str(number + 1) for number in range(len(chosen))],
                "textfont": {"size": 16},
                "marker": {
                    "color": colour,
                    "symbol": symbol,
                    "size": 13,
                    "line": {"width": 0 if sense else 3},
                },
            }
        )
    axis = {"range": [-1.25 * reach, 1.25 * reach], "showticklabels": False, "showgrid": False}
    draw(
        traces,
        title,
        "live",
        key,
        xaxis=axis | {"zeroline": True},
        yaxis=axis,
        transition={"duration": 150},
    )


def draw_by_labels(
    series: Sequence[tuple[str, Mapping[str, list[float]], str]], title: str, unit: str
) -> None:
    """Recorded accuracy by number of labels: the mean over seeds, ± one standard deviation."""
    traces = []
    for name, runs, colour in series:
        counts = [int(count) for count in runs]
        spread = {"array": [stdev(seeds) for seeds in runs.values()], "color": COLOURS[colour]}
        traces.append(
            line(name, counts, list(map(fmean, runs.values())), colour) | {"error_y": spread}
        )
    xaxis = {"type": "log", "tickvals": counts, "title": {"text": unit}}
    draw(
        traces, title, "recorded", title, 320, xaxis=xaxis, yaxis={"title": {"text": "accuracy, %"}}
    )
