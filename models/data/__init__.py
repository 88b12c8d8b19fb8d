"""Public data sets, and the files that teachers bring."""

from models.data.examples import Example
from models.data.labelled import read_labelled

__all__ = ["Example", "read_labelled"]
