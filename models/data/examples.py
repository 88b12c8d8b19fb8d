from dataclasses import dataclass


@dataclass(frozen=True)
class Example:
    text: str
    label: str
