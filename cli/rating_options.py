"""The options that describe ratings, and that choose a word model."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from moodex.cli.output import EncodingOption
from moodex.errors import MoodexError

if TYPE_CHECKING:
    from moodex.affect import Method, Ratings, WordModel


@dataclass(frozen=True)
class ScaleOptions:
    scale: Annotated[
        tuple[float, float] | None,
        typer.Option(metavar="LOW HIGH", help="The ends of the ratings' scale."),
    ] = None
    scale_of: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=LOW:HIGH", help="The scale of one dimension. Repeatable."),
    ] = None
    dimension: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Use only this dimension. Repeatable.")
    ] = None

    def ratings(self, read: Callable[..., Ratings], path: Path, encoding: str) -> Ratings:
        scales = {}
        for stated in self.scale_of or ():
            name, _, ends = stated.rpartition("=")
            try:
                low, high = map(float, ends.split(":"))
            except ValueError:
                raise MoodexError(f"--scale-of {stated}: write it as arousal=1:5") from None
            scales[name] = low, high
        chosen = self.dimension or ()
        return read(path, scale=self.scale, scales=scales, dimensions=chosen, encoding=encoding)


@dataclass(frozen=True)
class _NormsFile:
    norms: Annotated[
        Path | None, typer.Option(help="Human ratings. By default VADER's, for English valence.")
    ] = None
    encoding: EncodingOption = "utf-8"


@dataclass(frozen=True)
class NormsOptions(ScaleOptions, _NormsFile):
    def read(self) -> Ratings | None:
        from moodex.affect import read_norms

        if self.norms:
            return self.ratings(read_norms, self.norms, self.encoding)
        if self.scale or self.scale_of or self.dimension not in (None, ["valence"]):
            raise MoodexError(
                "--scale, --scale-of and --dimension describe a file: name it in --norms"
            )
        return None


@dataclass(frozen=True)
class PaperOptions:
    metric: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Paper: cosine (default), jaccard, dice, pmi or google."),
    ] = None
    window: Annotated[
        int | None, typer.Option(metavar="K", help="Paper: the cosine's context window (1).")
    ] = None
    near: Annotated[
        int | None, typer.Option(metavar="K", help="Paper, turney: co-occurrence up to K apart.")
    ] = None
    at: Annotated[
        int | None, typer.Option(metavar="K", help="Paper, turney: co-occurrence exactly K apart.")
    ] = None
    scope: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Paper, turney: co-occurrence by sentence or document."),
    ] = None
    kernel: Annotated[
        str | None, typer.Option(metavar="NAME", help="Paper: linear (default), exp, log or sqrt.")
    ] = None
    seeds: Annotated[
        int | None, typer.Option(metavar="N", help="Paper: the number of seed words.")
    ] = None
    selection: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Paper: choose seeds by rating, frequency or wrapper."),
    ] = None


@dataclass(frozen=True)
class _Model:
    model: Annotated[
        str, typer.Option(metavar="NAME", help="default, paper, turney, or a saved model's file.")
    ] = "default"
    encoder: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Also use this Hugging Face model, or its folder."),
    ] = None


@dataclass(frozen=True)
class ModelOptions(PaperOptions, _Model):
    def given(self) -> dict[str, str | int]:
        return {name: value for name, value in vars(self).items() if value is not None}

    def file(self) -> Path | None:
        from moodex.affect.method import CHOICES

        is_saved = self.model not in CHOICES["model"] and (
            Path(self.model).suffix or Path(self.model).exists()
        )
        return Path(self.model) if is_saved else None

    def chosen(self, norms: NormsOptions) -> Method | WordModel:
        from moodex import affect

        if (path := self.file()) is None:
            return affect.Method(**vars(self))
        saved = affect.read_model(path)
        spared = {"model", "encoding", "encoder"} if saved.method.encoder else {"model", "encoding"}
        for name, value in (vars(self) | vars(norms)).items():
            if value is not None and name not in spared:
                raise MoodexError(f"{path} is fitted already: leave out --{name.replace('_', '-')}")
        if self.encoder:  # Its folder has moved. Any other encoder fails the model's own check.
            saved = replace(saved, method=replace(saved.method, encoder=self.encoder))
        return saved
