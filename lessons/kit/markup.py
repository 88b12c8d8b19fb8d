"""Small pictures as HTML. Every text that enters one is escaped here."""

from collections.abc import Iterable, Sequence
from html import escape

from lessons.kit.palette import COLOURS
from models.pieces import Guess, Piece
from models.text import Span


def percent(probability: float) -> str:
    if probability > 0.9995:
        return "over 99.9%"
    return f"{probability:.1%}" if probability >= 0.0005 else "under 0.1%"


def note(text: str) -> str:
    return f'<p class="note">{escape(text)}</p>'


def card(title: str, body: str, colour: str = "course", source: str = "live") -> str:
    """A titled figure. `source` says where its numbers come from: live, recorded or published."""
    badge = f'<span class="source">{source}</span>' if source else ""
    return (
        f'<section class="card" style="--model:{COLOURS[colour]}">'
        f"<header><b>{escape(title)}</b>{badge}</header>{body}</section>"
    )


def side_by_side(cards: Iterable[str]) -> str:
    return f'<div class="cards">{"".join(cards)}</div>'


def bar(label: str, share: float, value: str = "", click: int | None = None) -> str:
    tag, action = _element("div", click)
    return (
        f'<{tag} class="bar"{action}><span class="label">{escape(label)}</span>'
        f'<span class="track"><span style="width:{100 * max(share, 0):.1f}%"></span></span>'
        f'<span class="value">{escape(value or percent(share))}</span></{tag}>'
    )


def guess_bars(guesses: Sequence[Guess]) -> str:
    return "".join(bar(guess.label, guess.probability) for guess in guesses)


def chip(text: str, style: str = "", below: Sequence[str] = (), click: int | None = None) -> str:
    tag, action = _element("span", click)
    rows = "".join(f"<small>{escape(row)}</small>" for row in below)
    return f'<{tag} class="chip {style}"{action}>{escape(text)}{rows}</{tag}>'


def chips(items: Iterable[str]) -> str:
    return f'<div class="chips">{"".join(items)}</div>'


def piece_chips(pieces: Iterable[Piece], lit: Span = (0, 0)) -> str:
    """Pieces in a row. Those that start inside the span `lit` are highlighted."""
    return chips(
        chip(piece.label, piece.kind + " lit" * (lit[0] <= piece.span[0] < lit[1]))
        for piece in pieces
    )


def highlighted(text: str, span: Span) -> str:
    start, end = span
    parts = escape(text[:start]), escape(text[start:end]), escape(text[end:])
    return '<p class="typed">{}<mark>{}</mark>{}</p>'.format(*parts)


def typed(text: str, style: str = "") -> str:
    return f'<p class="typed {style}">{escape(text)}</p>'


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def cells(tag: str, row: Sequence[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in row)}</tr>"

    body = cells("th", header) + "".join(cells("td", row) for row in rows)
    return f'<div class="scrolls"><table class="plain">{body}</table></div>'


def _element(tag: str, click: int | None) -> tuple[str, str]:
    """What can be clicked is a real button, so the keyboard reaches it too."""
    return (tag, "") if click is None else ("button", f' data-click="{click}"')
