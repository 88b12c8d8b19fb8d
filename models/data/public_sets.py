"""Public classification sets, as Examples."""

import csv
import io
from typing import Literal

from models.data.downloads import fetch_text
from models.data.examples import Example

Split = Literal["train", "test"]
TREC_LABELS = {
    "ABBR": "abbreviation", "DESC": "description", "ENTY": "thing",
    "HUM": "person", "LOC": "place", "NUM": "number",
}  # fmt: skip


def trec(split: Split) -> list[Example]:
    """Questions, labelled by the kind of answer that they ask for (Li and Roth 2002)."""
    name = "train_5500" if split == "train" else "TREC_10"
    lines = fetch_text(f"trec/{name}.label", "latin-1").strip().split("\n")
    rows = (line.split(" ", 1) for line in lines)
    return [Example(text.strip(), TREC_LABELS[label.split(":")[0]]) for label, text in rows]


def sst2(split: Split) -> list[Example]:
    """Sentences from film reviews (Socher et al. 2013). We test on the development split."""
    table = fetch_text(f"sst2/{'train' if split == 'train' else 'dev'}_binary_sent.csv")
    labels = {"0": "negative", "1": "positive"}
    return [
        Example(row["sentence"], labels[row["label"]]) for row in csv.DictReader(io.StringIO(table))
    ]
