"""fastai's AWD-LSTM (Merity et al. 2017), at a size that a class can fine-tune in seconds."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import torch
from fastai.text.models.awdlstm import AWD_LSTM, awd_lstm_lm_config
from fastai.text.models.core import get_language_model, get_text_classifier
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from models.ulmfit.tokens import MAX_TOKENS, PADDING_ID

# The original has 400 and 1,150. Dropping whole words costs a pass over the table at each step.
SIZES = {"emb_sz": 192, "n_hid": 320, "n_layers": 3, "embed_p": 0.0}
SAMPLED_WORDS = 768


def language_model(vocabulary_size: int, dropout: float) -> Any:
    """[encoder, decoder]. `dropout` scales all of fastai's dropout rates, and must exceed 0."""
    return get_language_model(AWD_LSTM, vocabulary_size, awd_lstm_lm_config | SIZES, dropout)


def classifier(vocabulary_size: int, classes: int, dropout: float) -> Any:
    """[encoder, head]. The head reads the last state joined to the maximum and mean of all."""
    return get_text_classifier(AWD_LSTM, vocabulary_size, classes, MAX_TOKENS, SIZES, dropout)


def get_weights(model: Any) -> dict[str, Tensor]:
    """Copies of the weights, without the dropped-out duplicates that fastai keeps beside them."""
    named = [*model.named_parameters(), *model.named_buffers()]
    return {name: value.detach().clone() for name, value in named}


def set_weights(model: Any, weights: Mapping[str, Tensor]) -> None:
    for name, value in [*model.named_parameters(), *model.named_buffers()]:
        value.data.copy_(weights[name])


def padded(rows: Sequence[Sequence[int]]) -> Tensor:
    return pad_sequence([torch.tensor(row) for row in rows], True, PADDING_ID)


def class_probabilities(model: Any, rows: Sequence[Sequence[int]]) -> Tensor:
    """(row, class) from a classifier. Rows of similar length are read together."""
    order = torch.tensor([len(row) for row in rows]).argsort(stable=True)
    was_training = model.training
    with torch.no_grad():
        logits = [model.eval()(padded([rows[at] for at in chunk]))[0] for chunk in order.split(100)]
    model.train(was_training)
    return torch.cat(logits)[order.argsort()].softmax(dim=1)


def read(model: Any, ids: Tensor) -> Tensor:
    """A language model's top states, (batch, time, width), from a fresh start."""
    model[0].bs = len(ids)
    model.reset()  # fastai carries the state over from the last call
    states: Tensor = model[0](ids)
    return states


def next_word_loss(model: Any, ids: Tensor, *, exact: bool = False) -> Tensor:
    """The mean of -log P(token | earlier tokens) over padded rows of `ids`.

    Scoring every word of the vocabulary would cost more than the LSTM does. Unless `exact`, we
    score this batch's own words, and a random sample that stands for all the others.
    """
    real = ids[:, 1:] != PADDING_ID
    states, targets = model[1].output_dp(read(model, ids[:, :-1]))[real], ids[:, 1:][real]
    decoder = model[1].decoder
    if exact:
        return torch.nn.functional.cross_entropy(decoder(states), targets)
    present, targets = targets.unique(return_inverse=True)
    absent = (
        torch.ones_like(decoder.bias, dtype=torch.bool)
        .index_fill(0, present, False)
        .nonzero()[:, 0]
    )
    sampled = absent[torch.randperm(len(absent))[:SAMPLED_WORDS]]
    words = torch.cat([present, sampled])
    bias = decoder.bias[words]
    bias[len(present) :] += math.log(max(len(absent) / SAMPLED_WORDS, 1))
    logits = torch.nn.functional.linear(states, decoder.weight.index_select(0, words), bias)
    return torch.nn.functional.cross_entropy(logits, targets)
