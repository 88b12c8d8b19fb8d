import csv
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.data import Example, read_labelled
from models.data.experiments import draw_labels, same_text_key, split
from models.data.export import to_csv
from models.data.labelled import examples_from, likely_columns
from models.data.tables import read_table
from models.errors import InputError

ROWS = [
    ["A café, at last; it’s “fine”", "positive"],
    ["NA", "negative"],
    ['He said "never again"', "negative"],
    ["Worth the €5", "positive"],
    ["Two\nlines of praise", "positive"],
    ["Cold and late", "negative"],
]
EXPECTED = [Example(*row) for row in ROWS]
HEADER = ["text", "label"]


def saved(rows, separator=",", encoding="utf-8"):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows(rows)
    return file.getvalue().encode(encoding)


def workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def read(content):
    table = read_table(content)
    return examples_from(table, *likely_columns(table))


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_separators_and_encodings(tmp_path, separator, encoding):
    (path := tmp_path / "reviews.csv").write_bytes(saved([HEADER, *ROWS], separator, encoding))
    assert read_labelled(path) == EXPECTED


LAYOUTS = {
    "title": [["Reviews"], [], HEADER, *ROWS],
    "title in two cells": [["Exported", "2 May"], HEADER, *ROWS],
    "blank rows": [HEADER, *ROWS[:2], [], ["", ""], *ROWS[2:], []],
    "swapped and shouting": [["LABEL ", "Text"], *(row[::-1] for row in ROWS)],
    "no header": ROWS,
    "unfamiliar names": [["Urteil", "Satz"], *(row[::-1] for row in ROWS)],
    "an id column": [["", *HEADER], *([n, *row] for n, row in enumerate(ROWS))],
    "header again": [HEADER, *ROWS[:3], HEADER, *ROWS[3:]],
    "untidy label": [HEADER, [ROWS[0][0], "Positive "], *ROWS[1:]],
}


@pytest.mark.parametrize("save", [saved, workbook])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(save, layout):
    assert read(save(LAYOUTS[layout])).examples == EXPECTED


def test_numeric_labels_and_incomplete_rows():
    labelled = read(b"text;label\nGood one;1\nBad one;0\nFine;1,0\nPoor;0.0\nNo label;\n;1\n")
    assert [example.label for example in labelled.examples] == ["1", "0", "1", "0"]
    assert labelled.incomplete == 2


def test_a_lone_quote_in_tsv_swallows_no_rows():
    content = b'text\tlabel\n"Oh no\tbad\nFine day\tgood\nHe left"\tbad\nNice day\tgood\n'
    assert [example.text for example in read(content).examples] == [
        '"Oh no',
        "Fine day",
        'He left"',
        "Nice day",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "two columns"),
        (b"text,label\n", "no rows"),
        (b"text,label\nOne day,a\nTwo days,a\n", "only one class"),
        (b"text,label\nOne,a\nWell, well,b\nTwo,b\n", "Row 3 has 3 cells"),
        (b'text,label\nOne,a\n"Two,b\nThree,b\n', "Row 3 has a stray quotation"),
        (b"text,label,topic\nOne day,a,x\nTwo days,b,y\n", "which column holds the label"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not a text file"),
        (b"PK\x03\x04 broken", "damaged"),
        (workbook([HEADER, *ROWS], [HEADER, *ROWS]), "Several sheets"),
        (b"x" * (5 * 2**20 + 1), "5 MB"),
        (b"text,label\n" + b"a b,c\n" * 20_001, "20,000 rows"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


texts = st.text(st.sampled_from("ab é,;\"'|\n"), max_size=12).map(lambda text: f"a{text}z")


@given(st.lists(texts, min_size=2, max_size=12), st.sampled_from(",;\t"))
def test_whatever_a_spreadsheet_saves_comes_back(cells, separator):
    rows = [[text, "xy"[number % 2]] for number, text in enumerate(cells)]
    assert read(saved([HEADER, *rows], separator)).examples == [Example(*row) for row in rows]


@given(st.binary(max_size=200))
def test_any_bytes_are_read_or_refused(content):
    try:
        assert all(example.text and example.label for example in read(content).examples)
    except InputError as error:
        assert str(error).endswith(".")


def test_duplicates_never_straddle_the_split():
    distinct = [Example(f"Text number {n}", "ab"[n % 2]) for n in range(40)]
    copies = [Example(f" {e.text.upper()}!", e.label) for e in distinct]
    data = split([*distinct, *copies, Example("Torn", "a"), Example("torn", "b")])
    assert (len(data.train), len(data.test), data.duplicates) == (30, 10, 42)
    assert len({same_text_key(example.text) for example in data.train + data.test}) == 40


def test_a_class_too_small_to_split_is_named():
    with pytest.raises(InputError, match="“rare” is too small"):
        split([*(Example(f"Text {n}", "common") for n in range(9)), Example("Only one", "rare")])


def test_drawn_labels_keep_proportions_and_every_class():
    pool = [Example(str(n), "a" if n < 600 else "b" if n < 897 else "c") for n in range(900)]
    labels = [example.label for example in draw_labels(pool, 31, seed=0)]
    assert [labels.count(label) for label in "abc"] == [20, 10, 1]


def test_exported_cells_are_never_formulas():
    cells = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "a,=b"]
    (row,) = csv.reader(io.StringIO(to_csv([cells]).decode("utf-8-sig")))
    assert row == [f"'{cell}" for cell in cells[:-1]] + ["a,=b"]
