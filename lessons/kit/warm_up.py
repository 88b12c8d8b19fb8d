"""Work done once for the whole server, after the first page's text is on its way."""

import importlib
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from models import bert, decanlp, gpt
from models.errors import LabError
from models.runtime import hub
from models.runtime.shared import importing, loaded_once

# Streamlit and Plotly import these on first use, which would race between visitors' threads.
LATE_IMPORTS = ["pandas", "pyarrow", "plotly.graph_objects", "plotly.io"]
WARMED: dict[hub.Checkpoint, Callable[[], object]] = {
    hub.BERT: bert.load,
    hub.GPT: gpt.load,
    hub.FLAN_T5: decanlp.load,
}


@cache
def finish_importing() -> None:
    with importing:
        for name in LATE_IMPORTS:
            importlib.import_module(name)


@loaded_once
def warm_up() -> None:
    """Load, in the background, the main models that are already on disk."""

    def load_models() -> None:
        for checkpoint, load in WARMED.items():
            if checkpoint.is_downloaded():
                with suppress(LabError):  # the lesson that needs it will say what is wrong
                    load()

    threading.Thread(target=load_models, daemon=True).start()
