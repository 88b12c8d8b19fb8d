"""Pretrained checkpoints from the Hugging Face hub, or from a folder."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.utils.tqdm import tqdm
from tokenizers import Tokenizer

from models.errors import UnavailableError
from models.runtime.shared import downloads


@dataclass(frozen=True)
class Checkpoint:
    name: str
    revision: str | None = None

    def file(self, filename: str) -> Path:
        """A local path for one file. The network is touched only if the cache lacks it."""
        if Path(self.name).is_absolute():
            if not (path := Path(self.name, filename)).is_file():
                raise UnavailableError(f"The model folder {self.name} has no {filename}.")
            return path
        cached = try_to_load_from_cache(self.name, filename, revision=self.revision)
        return Path(cached if isinstance(cached, str) else self._download(filename))

    def is_downloaded(self) -> bool:
        cached = try_to_load_from_cache(self.name, "model.safetensors", revision=self.revision)
        return isinstance(cached, str)

    def folder(self) -> Path:
        """The folder to give to transformers' `from_pretrained`."""
        self.file("config.json")
        return self.file("model.safetensors").parent

    def config(self) -> dict[str, Any]:
        return dict(json.loads(self.file("config.json").read_bytes()))

    def tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_file(str(self.file("tokenizer.json")))
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # a typed [SEP] is ordinary text
        return tokenizer

    def _download(self, filename: str) -> str:
        name = self.name

        class Progress(tqdm):
            received = 0

            def update(self, n: float | None = 1) -> None:
                super().update(n)
                self.received += int(n or 0)
                if self.total:
                    downloads[name] = (self.received, int(self.total))

        try:
            return hf_hub_download(name, filename, revision=self.revision, tqdm_class=Progress)
        except Exception as error:  # the hub client passes on errors from several HTTP libraries
            pin = f" --revision {self.revision}" if self.revision else ""
            raise UnavailableError(
                f"The model {name} is not on this computer, and downloading it failed. "
                f"Connect to the internet and try again, or run: hf download {name} "
                f"config.json tokenizer.json model.safetensors{pin}"
            ) from error
        finally:
            downloads.pop(name, None)


BERT = Checkpoint("google-bert/bert-base-uncased", "86b5e0934494bd15c9632b12f734a8a67f723594")
MULTILINGUAL_BERT = Checkpoint(
    "google-bert/bert-base-multilingual-cased", "3f076fdb1ab68d5b2880cb87a0886f315b8146f8"
)
GPT = Checkpoint("openai-community/openai-gpt", "1e0d4f3028acbffb47fe933cea64619c5ec1a002")
FLAN_T5 = Checkpoint("google/flan-t5-base", "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2")
