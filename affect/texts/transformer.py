"""The scorer as a step of a scikit-learn pipeline."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from moodex.affect.ratings import Ratings
from moodex.affect.texts.fusion import Fusion
from moodex.affect.texts.scoring import Scorer
from moodex.index.reading import StrPath
from moodex.index.similarity import Numbers


class AffectTransformer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Texts to their ratings and coverage. It learns nothing from the data that it is fitted on.

    A rating that is unknown becomes `missing`, since most estimators refuse NaN.
    """

    def __init__(
        self,
        lexicon: Ratings | StrPath,
        language: str | None = None,
        fusion: Fusion | StrPath | None = None,
        missing: float = 0.0,
        any_language: bool = False,
    ) -> None:
        self.lexicon, self.language, self.fusion, self.missing = lexicon, language, fusion, missing
        self.any_language = any_language

    def fit(self, X: Any, y: Any = None) -> Self:
        self.scorer_ = Scorer(
            self.lexicon, self.language, fusion=self.fusion, any_language=self.any_language
        )
        return self

    def transform(self, X: Any) -> Numbers:
        """`X` is texts, or a table with one column of them."""
        check_is_fitted(self)
        texts = np.asarray(X, object)[:, 0] if getattr(X, "shape", ())[1:] == (1,) else X
        return self.scorer_.score(texts).fill_null(self.missing).to_numpy()

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        check_is_fitted(self)
        return np.array(self.scorer_.columns, object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags
