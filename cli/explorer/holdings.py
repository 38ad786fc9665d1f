"""What the explorer shows: an index, its lexica, and the model that gives reasons."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from moodex.affect import Browser, Explainer, Method, Ratings, Scorer, WordModel, open_lexicon
from moodex.affect.layouts import Scale
from moodex.affect.learners import validate_norms_language
from moodex.affect.space import open_space
from moodex.cli.explorer.work import Prepared
from moodex.errors import MoodexError
from moodex.index import Index

_SAME_ESTIMATE = 0.02

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Shown:
    browser: Browser
    scorer: Scorer


def read_lexica(
    index: Index, paths: Sequence[Path], scale: Scale | None, encoding: str
) -> dict[str, Shown]:
    """By their files' names, which get a number where they are the same."""
    lexica: dict[str, Shown] = {}
    for number, path in enumerate(paths, 1):
        lexicon = open_lexicon(path, scale=scale, encoding=encoding)
        if lexicon.language not in (None, index.language):
            raise MoodexError(
                f"{path} is in {lexicon.language!r} and {index.path} in {index.language!r}: "
                "give a lexicon in the index's language"
            )
        if lexicon.language is None:
            validate_norms_language(index, lexicon)
        name = path.stem
        while name in lexica:
            name = f"{name}-{number}"
        scorer = Scorer(lexicon, index.language, warm=False)
        if not lexicon.hits.any():  # Plain norms have none, and the map needs them.
            lexicon = replace(lexicon, hits=index.hits(lexicon.terms))
        lexica[name] = Shown(Browser(lexicon), scorer)
    return lexica


class Holdings:
    def __init__(
        self,
        index: Index,
        lexica: Mapping[str, Shown],
        model: Method | WordModel,
        norms: Ratings | None,
    ) -> None:
        self.index, self.lexica, self.size = index, lexica, index.info()
        self._model, self._norms = model, norms
        self.space = Prepared("the term vectors", lambda: open_space(index))
        self.explainer = Prepared("the word model", self._fit)

    def is_replaced(self) -> bool:
        """An append leaves the shards that were opened, and a new build removes them all."""
        return not self.index.shards[0].folder.exists()

    def lexicon(self, name: str | None) -> Shown:
        """By default the first."""
        if not self.lexica:
            raise MoodexError("no lexicon is open: start moodex serve with --lexicon FILE")
        if shown := self.lexica.get(name or next(iter(self.lexica))):
            return shown
        raise MoodexError(f"there is no such lexicon: choose from {', '.join(self.lexica)}")

    def explain(self, term: str, top: int, examples: int) -> pl.DataFrame:
        """A lexicon does not say how it was made, so its estimates are held against the model's."""
        rows = self.explainer.result()(term, top=top, examples=examples)
        if self.lexica:
            listed = self.lexicon(None).browser.ratings(term).filter(source="estimated")
            both = listed.join(rows.filter(role="estimate"), "dimension")
            gaps = both["general"].fill_null(both["rating"]) - both["rating_right"]
            if (gaps.abs() > _SAME_ESTIMATE).any():
                _log.warning(
                    "these reasons are for other estimates than the lexicon's: start moodex serve "
                    "with the index, --where, --norms and model options that made it"
                )
        return rows

    def _fit(self) -> Explainer:
        model, norms = self._model, self._norms
        if isinstance(model, Method) and norms is None and self.lexica:
            norms = self.lexicon(None).browser.lexicon.as_norms()
            if not norms.terms and model.model != "turney":
                raise MoodexError(
                    "reasons need human ratings, and the first lexicon has none: "
                    "start moodex serve with the --norms that made it"
                )
        if (model if isinstance(model, Method) else model.method).model == "default":
            self.space.result()  # So that it is computed once, and held once.
        return Explainer(self.index, norms if norms and norms.terms else None, model=model)
