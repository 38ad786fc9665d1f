"""With tiny models that are made here, so that no test reaches a model hub."""

import importlib.util
import os
import shutil
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from moodex import affect
from moodex.affect.encoder import Encoder
from moodex.index import Index

needs_extra = pytest.mark.skipif(
    not (importlib.util.find_spec("transformers") or os.environ.get("MOODEX_REQUIRE_ALL")),
    reason="needs the encoder extra: run make setup-encoder",
)
WORDS = [f"w{i}" for i in range(120)]


def save_model(folder, kind="bert", knowledge=None, seed=0):
    """A random model. With `knowledge`, the embedding of each word shows that number."""
    import tokenizers
    import torch
    import transformers

    vocabulary = {word: i for i, word in enumerate(["[UNK]", *WORDS])}
    splitter = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, "[UNK]"))
    splitter.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    transformers.PreTrainedTokenizerFast(tokenizer_object=splitter).save_pretrained(folder)
    torch.manual_seed(seed)
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.AutoConfig.for_model(kind, vocab_size=len(vocabulary), **sizes)
    model = transformers.AutoModel.from_config(config)
    if knowledge:
        model.get_input_embeddings().weight.data[1:, 0] = (
            torch.tensor([knowledge[w] for w in WORDS]) / 10
        )
    model.save_pretrained(folder)
    return str(folder)


@needs_extra
def test_an_encoder_adds_what_the_corpus_does_not_know(moodex, world, write, monkeypatch):
    secret = dict(zip(WORDS, np.random.default_rng(0).uniform(-1, 1, 120).tolist(), strict=True))
    write("n.csv", "\n".join(["word,secret", *(f"{w},{secret[w]}" for w in WORDS[:90])]))
    write("t.txt", "\n".join([*WORDS[90:], "zzqx"]))
    shutil.copytree(world.index, "i")

    def agreement(*options):
        result = moodex("lexicon", "i", "--terms", "t.txt", "--out", "l.csv", *options)
        assert result.status == 0, result.err
        *found, unseen = pl.read_csv("l.csv")["secret"]
        assert unseen is None
        return np.corrcoef(found, [secret[word] for word in WORDS[90:]])[0, 1]

    assert agreement("--norms", "n.csv") < 0.5
    options = ["--encoder", save_model("e", knowledge=secret), "--save-model", "m.json"]
    first = agreement("--norms", "n.csv", *options)
    reasons = affect.Explainer(Index("i"), model=affect.read_model("m.json"))(WORDS[90:])
    estimates = reasons.filter(role="estimate")["rating"].to_list()
    assert estimates == pytest.approx(pl.read_csv("l.csv")["secret"][:-1].to_list(), abs=0.002)
    assert first > 0.8

    encode, sizes = Encoder.encode, []
    monkeypatch.setattr(
        Encoder, "encode", lambda e, t, *rest: sizes.append(len(t)) or encode(e, t, *rest)
    )
    assert agreement("--model", "m.json") == first
    assert agreement("--model", "m.json", "--encoder", shutil.copytree("e", "moved")) == first
    assert max(sizes) < 10
    save_model("e", seed=1)
    moodex("lexicon", "i", "--model", "m.json", "--out", "l.csv").fails_with("encoder")


@needs_extra
@pytest.mark.parametrize("kind", ["bert", "t5", "gpt2"])
def test_a_terms_vector_does_not_depend_on_its_batch(tmp_path, kind):
    encoder, texts = Encoder(save_model(tmp_path, kind)), ["w1 w2", "w3", "w4 " * 200, "w5"]
    alone = np.vstack([encoder.encode([text]) for text in texts])
    assert encoder.encode(texts) == pytest.approx(alone, abs=1e-3)
    assert len(np.unique(alone, axis=0)) == 4


@needs_extra
def test_a_folder_that_holds_no_whole_model_is_refused(moodex, world):
    Path("empty").mkdir()
    Path(save_model("cut"), "model.safetensors").write_bytes(b"cut")
    for path in Path(save_model("mute")).glob("tokenizer*"):
        path.unlink()
    moodex("--version")
    for name in "empty", "cut", "mute", "./gone/away":
        options = ["--norms", world.norms, "--encoder", name, "--out", "l.csv"]
        moodex("lexicon", world.index, *options).fails_with(name, "cannot be used")


def test_without_the_extra_one_line_says_what_to_install(moodex, world, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    options = ["--norms", world.norms, "--encoder", "any", "--out", "l.csv"]
    moodex("lexicon", world.index, *options).fails_with("moodex[encoder]")
