"""Texts that get no score: non-answers, and texts in another language than the lexicon's."""

import logging
import threading
from collections import Counter

import numpy as np
import polars as pl
import regex
from numpy.typing import NDArray

from moodex.affect.ratings import CorpusRatings
from moodex.errors import MoodexError
from moodex.index.language_id import find_foreign_language, find_foreign_majority
from moodex.index.similarity import Numbers

_MISSING_VALUES = (
    r"(?-i:NA|NaT)|<na>|#?n ?[/.\\] ?a|nan|null|none|nil|undefined|missing value",
    r"#(?:null!|div/0!|value!|ref!|name\?|num!|spill!|calc!)",  # Errors of Excel and SPSS
    r"[-+−]?[0-9][-0-9 .,/:%]*",  # A code such as -99, or any other number
)
_NON_ANSWER_PHRASES = (
    r"no (?:further |other |more )?(?:comments?|answer|response|opinion|reply)",
    r"not (?:applicable|available|answered|stated|specified)|does(?: not|n['’]?t) apply",
    r"(?:don['’]?t|do not) know|wei(?:ß|ss) nicht",
    r"nothing (?:else |more |further )?to (?:add|say|report)",
    r"(?:i )?(?:prefer|rather) not to (?:say|answer)",
    r"k\. ?a|keine (?:angaben?|antwort|meinung)|kein kommentar|nicht zutreffend|trifft nicht zu",
)
_NON_ANSWER = regex.compile(
    rf"""(?i)^[\s(\["]*(?:{"|".join(_MISSING_VALUES + _NON_ANSWER_PHRASES)})[\s.!)\]"]*$"""
)
"""In the syntax that both `regex` and Polars read."""
_MAX_NON_ANSWER_BYTES = 36

_MIN_FAMILIAR_FREQUENCY = 1e-5
"""A word's hits as a fraction of the corpus's tokens: about 7,000 English words reach it."""
_MIN_FAMILIARITY = 0.6
"""A text that reaches this is in the lexicon's language, as are 98% of English sentences."""
_MIXED_FAMILIARITY = 0.45
"""A text above this may mix two languages, and is foreign only by strict identification."""
_MIN_TERMS_TO_IDENTIFY = 20
_SAMPLE_TEXT_COUNT = 1000

_log = logging.getLogger(__name__)


def is_non_answer(text: str) -> bool:
    """Whether all of `text` is a missing-value code, a number, or a phrase like `No comment`."""
    is_short = (
        len(text[: _MAX_NON_ANSWER_BYTES + 1].encode(errors="replace")) <= _MAX_NON_ANSWER_BYTES
    )
    return is_short and bool(_NON_ANSWER.match(text, concurrent=False))


def mask_non_answers(texts: pl.Series) -> NDArray[np.bool_]:
    """`is_non_answer` for each of `texts`."""
    mask = (texts.str.len_bytes() <= _MAX_NON_ANSWER_BYTES).fill_null(False).to_numpy(writable=True)
    mask[mask] = texts.filter(mask).str.contains(_NON_ANSWER.pattern).to_numpy()
    return mask


def mask_familiar_terms(lexicon: CorpusRatings) -> NDArray[np.bool_]:
    """For each row of `lexicon`, whether its term is frequent in the corpus or rated by people.

    A text's familiarity is the fraction of its tokens that are such terms. Rare terms do not
    count, because a large corpus contains the common words of many languages.
    """
    is_frequent = lexicon.hits >= _MIN_FAMILIAR_FREQUENCY * lexicon.corpus_size()
    return np.asarray(is_frequent | lexicon.human.any(axis=1) | (not lexicon.hits.any()))


class LanguageFilter:
    """Finds the texts that are in another language than a lexicon. Threads may share one.

    Identification costs several times as much as scoring, so it is run only on the few texts of
    low familiarity. `language` is the lexicon's, or None to identify that from its terms. Unless
    `enabled`, no text is foreign.
    """

    def __init__(self, lexicon: CorpusRatings, language: str | None, enabled: bool = True) -> None:
        if enabled and language is None and len(lexicon.terms) >= _MIN_TERMS_TO_IDENTIFY:
            language = find_foreign_majority(map(" ".join, lexicon.terms), None)
        self._origin, self._language = lexicon.origin, language if enabled else None

    def is_foreign(self, text: str, familiarity: float, report: ForeignTextReport) -> bool:
        """Whether `text` is in another language. If so, it is added to `report`."""
        if self._language is None or familiarity >= _MIN_FAMILIARITY:
            return False
        language = find_foreign_language(text, self._language, familiarity > _MIXED_FAMILIARITY)
        if language:
            report.add(text, language)
        return language is not None

    def mask_foreign(
        self, texts: pl.Series, familiarity: Numbers, report: ForeignTextReport
    ) -> NDArray[np.bool_]:
        """`is_foreign` for each of `texts`."""
        mask = familiarity < _MIN_FAMILIARITY
        candidates = zip(texts.filter(mask).to_list(), familiarity[mask].tolist(), strict=True)
        mask[mask] = [self.is_foreign(text or "", value, report) for text, value in candidates]
        return mask

    def mask_screened_out(
        self, texts: pl.Series, familiarity: Numbers, report: ForeignTextReport
    ) -> NDArray[np.bool_]:
        """For each of `texts`, whether it is a non-answer or, failing that, foreign."""
        non_answers = mask_non_answers(texts)
        return non_answers | self.mask_foreign(texts, np.where(non_answers, 1, familiarity), report)

    def log_report(self, report: ForeignTextReport) -> None:
        """Log one warning for all texts in `report`, if it has any."""
        if report.counts:
            _log.warning(
                f"{sum(report.counts.values()):,} text(s) got no result because they are in "
                f"another language ({report.describe_languages()}) than {self._origin} "
                f"({self._language!r}), such as {report.example!r}: "
                "use a lexicon in their language, or add --any-language"
            )

    def validate_training_texts(self, texts: pl.Series, familiarity: Numbers, name: str) -> None:
        """Refuse to learn from `texts`, called `name`, if most of them are foreign."""
        report, step = ForeignTextReport(), len(texts) // _SAMPLE_TEXT_COUNT + 1
        is_foreign = self.mask_foreign(texts[::step], familiarity[::step], report)
        if 2 * is_foreign.sum() > len(is_foreign):
            raise MoodexError(
                f"most texts of {name} are in another language "
                f"({max(report.counts, key=report.counts.__getitem__)!r}) than {self._origin} "
                f"({self._language!r}): use a lexicon in their language"
            )


class ForeignTextReport:
    """Counts foreign texts by language, from any thread."""

    _lock = threading.Lock()

    def __init__(self) -> None:
        self.counts: dict[str, int] = {}
        self.example = ""

    def add(self, text: str, language: str) -> None:
        """Count `text`, and keep its start if it is the first."""
        with self._lock:
            self.counts[language] = self.counts.get(language, 0) + 1
            self.example = self.example or text[:40]

    def describe_languages(self) -> str:
        """Return the three commonest languages with their counts, as in `950 in 'de'`."""
        return ", ".join(f"{n:,} in {code!r}" for code, n in Counter(self.counts).most_common(3))
