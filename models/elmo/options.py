"""The sizes of an ELMo. The defaults are ours; the original's are in the comments."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    character_width: int = 16  # 16
    max_characters: int = 18  # 50
    # (characters spanned, how many): 512 filters here, 2,048 in the original
    filters: tuple[tuple[int, int], ...] = ((1, 16), (2, 32), (3, 80), (4, 128), (5, 128), (6, 128))
    activation: str = "relu"
    highways: int = 2  # 2
    width: int = 128  # 512 each way
    cells: int = 384  # 4,096
    layers: int = 2  # 2
    skip_connections: bool = True
    cell_clip: float | None = None  # 3
    projection_clip: float | None = None  # 3
    lower_case: bool = True  # the original keeps case; we have too little text to learn both
