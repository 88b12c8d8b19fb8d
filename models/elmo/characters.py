"""ELMo's layer 0: a word's vector, computed from its spelling (Peters et al. 2018, §3.4).

Filters slide over the characters and each keeps its best match, so any string gets a vector.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from models.elmo.options import Options

# Characters are UTF-8 bytes, and these five follow them. The spaces keep the two sentence
# markers apart from anything that a student can type as one word.
WORD_START, WORD_END, PADDING = 258, 259, 260
SENTENCE_START, SENTENCE_END = "<sentence start>", "<sentence end>"
_MARKERS = {SENTENCE_START: [256], SENTENCE_END: [257]}


def spell(words: Sequence[str], length: int) -> Tensor:
    """(word, length) character ids. A long word is known by its first characters."""
    rows = [[WORD_START, *_MARKERS.get(w, w.encode())[: length - 2], WORD_END] for w in words]
    return torch.tensor([row + [PADDING] * (length - len(row)) for row in rows])


class Highway(nn.Module):
    """gate · transformed + (1 - gate) · input"""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.transform, self.gate = nn.Linear(width, width), nn.Linear(width, width)
        nn.init.constant_(self.gate.bias, -2.0)  # start by passing the input through

    def forward(self, vectors: Tensor) -> Tensor:
        gate = self.gate(vectors).sigmoid()
        return torch.lerp(vectors.to(gate.dtype), self.transform(vectors).relu(), gate)


class CharacterEncoder(nn.Module):
    def __init__(self, options: Options) -> None:
        super().__init__()
        features = sum(count for _, count in options.filters)
        self.activation = {"relu": torch.relu, "tanh": torch.tanh}[options.activation]
        self.table = nn.Embedding(PADDING + 1, options.character_width)
        self.filters = nn.ModuleList(
            nn.Conv1d(options.character_width, count, span) for span, count in options.filters
        )
        self.highways = nn.Sequential(*(Highway(features) for _ in range(options.highways)))
        self.projection = nn.Linear(features, options.width)

    def forward(self, spellings: Tensor) -> Tensor:
        characters = self.table(spellings).transpose(1, 2)  # (word, character width, length)
        best = [slide(characters).max(dim=-1).values for slide in self.filters]
        vectors: Tensor = self.projection(self.highways(self.activation(torch.cat(best, dim=-1))))
        return vectors  # (word, width)
