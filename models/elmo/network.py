"""ELMo: Embeddings from Language Models (Peters et al. 2018).

One stack of LSTMs reads left to right and another right to left. They share the word vectors
below and the softmax above, and never see each other's states.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from models.elmo.characters import SENTENCE_END, SENTENCE_START, CharacterEncoder, spell
from models.elmo.lstm import ProjectedLstm
from models.elmo.options import Options

UNKNOWN = "<unknown word>"


class Elmo(nn.Module):
    def __init__(self, options: Options) -> None:
        super().__init__()
        self.options = options
        self.characters = CharacterEncoder(options)
        self.forwards = nn.ModuleList(ProjectedLstm(options) for _ in range(options.layers))
        self.backwards = nn.ModuleList(ProjectedLstm(options) for _ in range(options.layers))

    def word_vectors(self, words: Sequence[str]) -> Tensor:
        """(word, width). The character network runs once for each distinct word."""
        row_of: dict[str, int] = {}
        folded = map(str.lower, words) if self.options.lower_case else words
        rows = [row_of.setdefault(word, len(row_of)) for word in folded]
        device = self.characters.table.weight.device
        vectors = self.characters(spell(list(row_of), self.options.max_characters).to(device))
        return nn.functional.embedding(torch.tensor(rows, device=device), vectors)

    def forward(self, sentences: Sequence[Sequence[str]]) -> list[Tensor]:
        """For each sentence (layer, word, 2 · width), with a marker added at each end."""
        marked = [[SENTENCE_START, *words, SENTENCE_END] for words in sentences]
        lengths = [len(words) for words in marked]
        vectors = self.word_vectors([word for words in marked for word in words]).split(lengths)
        # Each sentence is reversed before it is padded, so that neither reader starts on padding.
        ahead = self.read(self.forwards, list(vectors))
        behind = self.read(self.backwards, [sentence.flip(0) for sentence in vectors])
        return [
            torch.cat([left[:, :length], right[:, :length].flip(1)], dim=-1)
            for left, right, length in zip(ahead, behind, lengths, strict=True)
        ]

    def read(self, stack: nn.ModuleList, sentences: list[Tensor]) -> Tensor:
        longest = max(map(len, sentences))
        layers = [
            torch.stack([nn.functional.pad(s, (0, 0, 0, longest - len(s))) for s in sentences])
        ]
        for depth, lstm in enumerate(stack):
            skips = depth > 0 and self.options.skip_connections
            layers.append(lstm(layers[-1]) + layers[-1] if skips else lstm(layers[-1]))
        return torch.stack(layers, dim=1)  # (batch, layer, time, width)


class ElmoLanguageModel(nn.Module):
    """ELMo with the softmax that pretraining needs. Words go in as characters, and out as ids."""

    def __init__(self, options: Options, vocabulary: list[str]) -> None:
        super().__init__()
        self.elmo, self.vocabulary = Elmo(options), vocabulary
        self.ids = {word: index for index, word in enumerate(vocabulary)}
        # Rare words are scored only when needed, through narrower layers (Grave et al. 2017).
        cutoffs = [len(vocabulary) // 13, len(vocabulary) // 4, len(vocabulary) // 2]
        self.softmax = nn.AdaptiveLogSoftmaxWithLoss(
            options.width, len(vocabulary), cutoffs, div_value=1.3, head_bias=True
        )

    def states_before(self, layers: Tensor) -> tuple[Tensor, Tensor]:
        """What each reader had in mind just before it reached each word: (word, width) twice."""
        ahead, behind = layers[-1].chunk(2, dim=-1)
        return ahead[:-2], behind[2:]

    def forward(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        """The mean of -log P(word | left) and -log P(word | right)."""
        ahead, behind = zip(*map(self.states_before, self.elmo(sentences)), strict=True)
        states, unknown = torch.cat([*ahead, *behind]), self.ids[UNKNOWN]
        words = [self.ids.get(word.lower(), unknown) for words in sentences for word in words]
        with torch.autocast(states.device.type, enabled=False):
            loss: Tensor = self.softmax(
                states.float(), torch.tensor(words * 2, device=states.device)
            ).loss
        return loss


class ScalarMix(nn.Module):
    """A task's own blend of the layers: gamma · Σ softmax(s)ⱼ · layerⱼ (the paper's equation 1)."""

    def __init__(self, layers: int) -> None:
        super().__init__()
        self.scores, self.gamma = nn.Parameter(torch.zeros(layers)), nn.Parameter(torch.ones(()))

    @property
    def shares(self) -> Tensor:
        return self.scores.softmax(dim=0)

    def forward(self, layers: Tensor) -> Tensor:
        """(..., layer, width) to (..., width)."""
        return self.gamma * (self.shares[:, None] * layers).sum(dim=-2)
