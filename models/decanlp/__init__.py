"""decaNLP's idea: every task is a question about a context (McCann et al. 2018)."""

from models.decanlp.asking import Answer, ask, load, stream_answer

__all__ = ["Answer", "ask", "load", "stream_answer"]
