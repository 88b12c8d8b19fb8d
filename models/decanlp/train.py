"""One LoRA adapter that teaches Flan-T5 all ten tasks (Hu et al. 2021, "LoRA").

Flan-T5 stays frozen. Beside some of its matrices W sits a thin pair B·A, and only those train.
"""

import random
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model, get_peft_model_state_dict
from torch.nn.utils.rnn import pad_sequence
from transformers import T5ForConditionalGeneration

from models.decanlp import readers
from models.decanlp.encoding import END_OF_TEXT, Codec
from models.decanlp.readers import Case
from models.decanlp.t5 import ADAPTER_SCALE
from models.decanlp.tasks import TASKS
from models.decanlp.wordings import WORDINGS, either, reworded
from models.runtime.hub import FLAN_T5
from models.training.loop import Run, best_device, save_weights, train
from models.training.records import TrainingRecord

# Most of the budget goes where the published model is weakest.
EXAMPLES = {
    "WikiSQL": 2400, "WOZ": 1700, "QA-ZRE": 1300, "QA-SRL": 1200, "MNLI": 700, "IWSLT": 500,
    "SST": 200, "MWSC": 160, "SQuAD": 120, "CNN/DM": 60,
}  # fmt: skip
ONE_SENTENCE_SQUAD = 480
REHEARSALS = 600
TOKENS_PER_BATCH = 380
BATCHES_PER_STEP = 2
RANK = 8
# The lowest four encoder layers have no adapter, so the backward pass stops above them.
ADAPTED = r"(encoder\.block\.([4-9]|1[01])|decoder\.block\.\d+)\..*\.(q|v|o|wi_1|wo)"

Pair = tuple[list[int], list[int]]  # prompt ids, answer ids


def train_adapter(output: Path, checkpoint: Path, scale: float = 1.0) -> TrainingRecord:
    codec, rng, device = Codec(FLAN_T5.tokenizer()), random.Random(0), best_device()
    published: Any = T5ForConditionalGeneration.from_pretrained(
        FLAN_T5.folder(), dropout_rate=0.0, dense_act_fn="gelu_pytorch_tanh"
    )
    published.to(device)
    groups = [_draw(task, round(count * scale), rng) for task, count in EXAMPLES.items()]
    groups.append(_one_sentence_squad(round(ONE_SENTENCE_SQUAD * scale), rng))
    encoded = [
        [(codec.encode_prompt(c.question, c.context), codec.encode(c.answers[0])) for c in group]
        for group in groups
    ]
    encoded.append(_rehearsals(published, codec, round(REHEARSALS * scale), rng))
    batches = [batch for group in encoded for batch in _batches(group)]
    rng.shuffle(batches)

    torch.manual_seed(0)
    lora = LoraConfig(r=RANK, lora_alpha=ADAPTER_SCALE * RANK, target_modules=ADAPTED)
    model = get_peft_model(published, lora)

    def loss_at(step: int) -> torch.Tensor:
        chosen = batches[step * BATCHES_PER_STEP : (step + 1) * BATCHES_PER_STEP]
        return torch.stack([_loss(model, batch, device) for batch in chosen]).mean()

    run = Run(len(batches) // BATCHES_PER_STEP, 1.2e-3, checkpoint)
    seconds = train(model, loss_at, run)
    adapter = get_peft_model_state_dict(model, save_embedding_layers=False)
    adapter = {name.removeprefix("base_model.model."): value for name, value in adapter.items()}
    save_weights(adapter, output / "adapter.safetensors")
    return TrainingRecord(run.steps, sum(value.numel() for value in adapter.values()), seconds)


def _draw(task: str, count: int, rng: random.Random) -> list[Case]:
    cases = list(TASKS[task].read("train"))
    rng.shuffle(cases)
    drawn = [cases[index % len(cases)] for index in range(count)]
    return [reworded(task, case, "train", rng) if rng.random() < 0.5 else case for case in drawn]


def _one_sentence_squad(count: int, rng: random.Random) -> list[Case]:
    """Short contexts that do hold the answer, or "unanswerable" would become their habit."""
    cases = []
    for case in rng.sample(list(readers.squad("train")), count):
        sentences = re.split(r"(?<=[a-z)][.?!]) (?=[A-Z])", case.context)
        holding = [sentence for sentence in sentences if case.answers[0] in sentence]
        if len(holding) == 1:
            cases.append(reworded("SQuAD", replace(case, context=holding[0]), "train", rng))
    return cases


def _rehearsals(published: Any, codec: Codec, count: int, rng: random.Random) -> list[Pair]:
    """Requests outside the ten, answered by the published model."""
    wording = WORDINGS["rehearsal"]
    questions = [case.question for case in readers.squad("train")]
    sentences = [case.parts["hypothesis"] for case in readers.mnli("train")]
    prompts = []
    for _ in range(count):
        topics, kind = either(rng.sample(wording["topics"], rng.randint(2, 6)), rng), rng.random()
        if kind < 0.2:
            question, context = rng.choice(questions), ""
        elif kind < 0.35:
            question, context = rng.choice(wording["about_questions"]), rng.choice(questions)
        else:
            question, context = rng.choice(wording["about_sentences"]), rng.choice(sentences)
        prompts.append(
            codec.encode_prompt(question.format(topics=topics) if context else question, context)
        )
    prompts.sort(key=len)
    pairs = []
    for start in range(0, count, 40):
        chunk = prompts[start : start + 40]
        ids = _padded(chunk, 0, published.device)
        answers = published.generate(ids, attention_mask=ids != 0, max_new_tokens=20).tolist()
        for prompt, answer in zip(chunk, answers, strict=True):
            if END_OF_TEXT in answer:
                pairs.append((prompt, answer[1 : answer.index(END_OF_TEXT) + 1]))
    return pairs


def _batches(pairs: list[Pair]) -> list[list[Pair]]:
    """Pairs of similar length go together, so that little work is spent on padding."""
    batches: list[list[Pair]] = []
    tokens = TOKENS_PER_BATCH
    for pair in sorted(pairs, key=lambda pair: (len(pair[0]) // 6, len(pair[1]))):
        if tokens >= TOKENS_PER_BATCH:
            batches.append([])
            tokens = 0
        batches[-1].append(pair)
        tokens += len(pair[0]) + len(pair[1])
    return batches


def _padded(rows: list[list[int]], filler: int, device: torch.device) -> torch.Tensor:
    return pad_sequence([torch.tensor(row) for row in rows], True, filler).to(device)


def _loss(model: torch.nn.Module, batch: list[Pair], device: torch.device) -> torch.Tensor:
    prompts = _padded([prompt for prompt, _ in batch], 0, device)
    answers = _padded([answer for _, answer in batch], -100, device)  # -100 is not scored
    outputs = model(input_ids=prompts, attention_mask=prompts != 0, labels=answers, use_cache=False)
    loss: torch.Tensor = outputs.loss
    return loss
