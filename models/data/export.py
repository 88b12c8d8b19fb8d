"""Results as CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Sequence


def to_csv(rows: Iterable[Sequence[str]]) -> bytes:
    """A cell that would start a formula gets an apostrophe. The BOM tells Excel it is UTF-8."""
    file = io.StringIO()
    csv.writer(file, quoting=csv.QUOTE_ALL).writerows(
        [f"'{cell}" if cell.lstrip().startswith(tuple("=+-@＝＋－＠")) else cell for cell in row]
        for row in rows
    )
    return file.getvalue().encode("utf-8-sig")
