"""Term vectors from a pretrained Hugging Face model. Only this module touches torch."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from moodex.affect.training import Progress, silent, within
from moodex.affect.vector_cache import load_arrays, save_arrays
from moodex.affect.vectors import Halves
from moodex.errors import MoodexError

_FOLDER = "encoders-1"
"""Raise the number with any change to the vectors."""
_PROBES = ["good", "Größe", "a dreadful night", "любовь", "😞"]
_MOST_PIECES = 64
_BATCH_PIECES = 1024
_SAVED_EVERY = 20_000


class Encoder:
    """A term's vector is the mean over its word pieces and over the upper half of the layers."""

    def __init__(self, name: str) -> None:
        try:
            self._split, self._model = _load(name)
            probes = self.encode(_PROBES)
        except MoodexError:
            raise
        except Exception as error:  # The hub, the formats and the architectures have their own.
            cause = str(error).strip().partition("\n")[0][:200]
            raise MoodexError(
                f"the encoder {name!r} cannot be used ({cause}): "
                "name a text model on Hugging Face, or its folder"
            ) from None
        self._key = xxhash.xxh3_64_hexdigest(probes.tobytes())
        self._width = probes.shape[1]

    def encode(self, texts: Sequence[str], progress: Progress = silent) -> Halves:
        """Texts of one length go together, so that none is padded."""
        import torch

        pieces = self._split(list(texts), truncation=True, max_length=_MOST_PIECES)["input_ids"]
        lengths, done = np.array([*map(len, pieces)]), []
        order = np.argsort(lengths, kind="stable")
        for group in np.split(order, np.flatnonzero(np.diff(lengths[order])) + 1):
            step = _BATCH_PIECES // max(lengths[group[0]], 1)
            for start in range(0, len(group), step):
                ids = torch.tensor([pieces[i] or [0] for i in group[start : start + step]])
                with torch.inference_mode():
                    layers = self._model(input_ids=ids, output_hidden_states=True).hidden_states
                    means = torch.stack([layer.mean(dim=1) for layer in layers[len(layers) // 2 :]])
                    done.append(torch.nn.functional.normalize(means, dim=-1).mean(dim=0).numpy())
                progress(sum(map(len, done)) / len(texts))
        return np.vstack(done, dtype=np.float16)[np.argsort(order)]

    def cached(self, texts: Sequence[str], cache: Path, progress: Progress) -> Halves:
        """Zeros for an empty text. The cache is keyed by the model's answers, not by its name."""
        path = cache / _FOLDER / f"{self._key}.npz"
        held, arrays = load_arrays(path) or ([""], {"vectors": np.zeros((1, self._width), "f2")})
        vectors, seen = arrays["vectors"], set(held)
        new = [text for text in texts if text not in seen]
        for start in range(0, len(new), _SAVED_EVERY):
            some = new[start : start + _SAVED_EVERY]
            report = within(progress, start / len(new), (start + len(some)) / len(new))
            held, vectors = held + some, np.vstack([vectors, self.encode(some, report)])
            save_arrays(path, held, {"vectors": vectors})
        numbers = {text: row for row, text in enumerate(held)}
        return np.asarray(vectors[[numbers[text] for text in texts]])


def _load(name: str) -> tuple[Any, Any]:
    """The tokeniser and the model. No code that comes with them is run."""
    try:
        import torch
        import transformers
    except ImportError:
        raise MoodexError(
            "--encoder needs torch and transformers: install the extra moodex[encoder], "
            "with make setup-encoder in a clone"
        ) from None
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
    is_listed = type(config) in transformers.MODEL_FOR_TEXT_ENCODING_MAPPING
    kind = transformers.AutoModelForTextEncoding if is_listed else transformers.AutoModel
    model, report = kind.from_pretrained(
        name, dtype=torch.float32, trust_remote_code=False, output_loading_info=True
    )
    split = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    # For what a folder lacks, transformers quietly makes random weights or an empty tokeniser.
    if any(not key.startswith(("pooler.", "decoder.")) for key in report["missing_keys"]):
        raise ValueError("some of its weights are missing")
    if len(split) <= len(split.all_special_tokens) + 1:
        raise ValueError("its tokeniser's files are missing")
    return split, model.get_encoder() if model.config.is_encoder_decoder else model
