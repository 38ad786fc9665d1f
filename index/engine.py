"""An open index: the public face of its shards."""

import copy
import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodex.errors import MoodexError
from moodex.index import cache, holders, lucene, manifest
from moodex.index.collocates import collocates
from moodex.index.column import Column
from moodex.index.concordance import Concordance, concordance
from moodex.index.conditions import is_condition, meeting
from moodex.index.finder import WordNumbers
from moodex.index.forks import require_polars
from moodex.index.frequencies import frequencies, keywords
from moodex.index.matching import Matcher
from moodex.index.paging import page_of
from moodex.index.parser import parse
from moodex.index.query import checked_distance, distance_range, is_document_scope
from moodex.index.reading import StrPath
from moodex.index.segments import Segment, segments_of
from moodex.index.shard import (
    Shard,
    content_key,
    first_sentences,
    joint_vocabulary,
    listed_shards,
    loose_shard,
)
from moodex.index.spread import each_shard, over_runs
from moodex.index.threads import threaded_map
from moodex.index.tokens import Term, normalize
from moodex.index.wildcards import expanded

if TYPE_CHECKING:
    from moodex.index.contexts import ContextCounts, Window
    from moodex.index.matrix import Matrix
    from moodex.index.pairs import PairCounts
    from moodex.index.tallies import Tallies

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class IndexInfo:
    sentences: int
    documents: int
    tokens: int
    language: str
    fields: list[str]
    sources: int
    shards: int
    bytes: int
    """On disk, without cached statistics."""
    format_version: int
    tokenizer_version: int
    cache_bytes: int
    """Of all cached statistics and postings."""
    cache_limit: int
    """In bytes, for the cached statistics of sub-corpora."""


class Index:
    """An index as it was when it was opened, or a sub-corpus of one. Threads may share it."""

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)
        self.manifest = manifest.read_manifest(self.path)
        self._folder = self.path.absolute()
        self.shards = listed_shards(self._folder, self.manifest)
        for shard in self.shards:
            shard.check_sizes()
        for shard in self.shards:
            if not lucene.looks_whole(shard.folder / lucene.FOLDER):
                _log.warning(
                    f"{shard.folder / lucene.FOLDER} is missing or damaged, which leaves moodex's "
                    "own counts right: run moodex check --repair"
                )
                break
        self._segments = segments_of(self.shards, self._folder / manifest.CACHE)
        self.conditions: tuple[str, ...] = ()
        """What `where` was given."""
        self.is_sample = False
        self._whole = self
        self._word_counts: pl.DataFrame | None = None

    @property
    def language(self) -> str:
        return self.manifest.language

    @property
    def is_harvest(self) -> bool:
        """Whether any of the documents are a harvest's snippets."""
        return any(shard.field("snippet_hash").count() for shard in self.shards)

    def info(self) -> IndexInfo:
        documents, sentences, tokens = map(sum, zip(*map(Shard.sizes, self.shards), strict=True))
        files = (f for shard in self.shards if shard.entry.files for f in shard.folder.rglob("*"))
        return IndexInfo(
            sentences=sentences,
            documents=documents,
            tokens=tokens,
            language=self.language,
            fields=self.manifest.fields,
            sources=len(self.manifest.sources),
            shards=len(self.shards),
            bytes=sum(file.stat().st_size for file in files if file.is_file()),
            format_version=self.manifest.version,
            tokenizer_version=self.manifest.tokenizer,
            cache_bytes=cache.measure_directory(self._folder / manifest.CACHE),
            cache_limit=cache.get_cache_limit(),
        )

    def where(self, *conditions: str, scope: str = "sentence", files: bool = True) -> Index:
        """The sub-corpus that meets every condition: `year>=1990`, `source=news.txt` or a query.

        Without `files`, a condition that would read one is refused.
        """
        if not conditions:
            return self
        require_polars()
        part = self
        for text in conditions:
            if is_condition(text, self.manifest):
                met = meeting(text, self.shards, self.manifest, files)
            else:
                met = np.concatenate(
                    [m for found in self._match(text, scope) for m in found.masks()]
                )
            part = part.only(met)
        if not part.mask().any():
            _log.warning(f"no sentence meets {' and '.join(repr(c[:60]) for c in conditions)}")
        part.conditions += conditions
        return part

    def only(self, sentences: NDArray[np.bool_]) -> Index:
        """The sub-corpus of those sentences that a mask like `mask`'s has too."""
        part = copy.copy(self)
        part.shards = [*map(Shard.select, self.shards, self._by_shard(sentences), strict=True)]
        rest = iter(part.shards)
        part._segments = [
            Segment([next(rest) for _ in s.shards], s.locator) for s in self._segments
        ]
        return part

    def mask(self) -> NDArray[np.bool_]:
        """For each sentence of the whole index, whether this corpus has it."""
        return np.concatenate([shard.mask() for shard in self.shards])

    def holding(self, terms: Sequence[Term]) -> NDArray[np.bool_]:
        """A mask of the sentences that hold any of the terms, tones aside."""
        return holders.holding(self.shards, terms)

    def examples(self, terms: Sequence[Term], count: int) -> list[list[str]]:
        return holders.examples(self.shards, terms, count)

    def sentences(self) -> pl.Series:
        return pl.concat(s.sentences_at(np.flatnonzero(s.mask())) for s in self.shards)

    def save_selection(self, path: StrPath) -> None:
        """Write this corpus's sentences as a table that `where("selection=FILE")` reads."""
        from moodex.index.selections import save_selection

        save_selection(self.shards, Path(path))

    def each_column[R](self, function: Callable[[Column], R]) -> Iterator[R]:
        """For each shard's column, in which sentences outside this corpus are empty."""
        return each_shard(lambda shard: function(shard.column()), self.shards)

    def column_sum[R](self, function: Callable[..., R], *more: NDArray[Any]) -> R:
        """The sum of what `each_column` would give.

        The function also gets the shard's part of `more` arrays with an entry for each sentence.
        """

        def of_run(*run: Sequence[Any]) -> R:
            parts = zip(*run, strict=True)
            return reduce(add, threaded_map(lambda p: function(p[0].column(), *p[1:]), parts))

        return reduce(add, over_runs(of_run, self.shards, *map(self._by_shard, more)))

    def of_texts(self, texts: pl.Series) -> Index:
        """Other texts in this language, split into sentences, as a corpus that is never stored."""
        from moodex.index.sentences import split_documents

        sentences, sizes = split_documents(texts.to_frame("text"), self.language, False)
        about = pl.select(source=0, line=pl.int_range(1, len(texts) + 1), sentences=sizes)
        made = self._of([loose_shard(about, sentences)])
        made.manifest, made.conditions = replace(self.manifest, fields=[], sources=["texts"]), ()
        return made

    def joined(self, other: Index) -> Index:
        """For counts over both corpora."""
        return self._of([*self.shards, *other.shards])

    def sample(self, share: float, seed: int = 0) -> Index:
        """About this share of the sentences, at random. With one seed, a larger holds a smaller."""
        if not 0 < share <= 1 or seed < 0:
            raise MoodexError("give a share above 0 and up to 1, and a seed of 0 or more")
        if share == 1:
            return self
        rng = np.random.default_rng(seed)
        part = self.only(
            np.concatenate([rng.random(s.entry.sentences) < share for s in self.shards])
        )
        part.is_sample = True
        return part

    def count(self, query: str, scope: str = "sentence") -> int:
        """The number of sentences, or documents, that match a query such as `good NEAR/5 bad`."""
        return sum(map(Matcher.count, self._match(query, scope)))

    def search(
        self,
        query: str,
        *,
        scope: str = "sentence",
        order: str = "corpus",
        seed: int = 0,
        limit: int | None = 20,
        offset: int = 0,
    ) -> Concordance:
        """`limit` hits from `offset` on, in the `order` corpus, bm25 or random."""
        require_polars()
        page = page_of(limit, offset)
        return concordance(list(self._match(query, scope)), self.manifest, order, seed, page)

    def collocates(
        self,
        query: str,
        *,
        window: int = 5,
        left: int | None = None,
        right: int | None = None,
        metric: str = "logdice",
        min_count: int | None = None,
        limit: int | None = 20,
    ) -> pl.DataFrame:
        """The words within `window` of a query's matches, or `left` before and `right` after."""
        left, right = (window if side is None else side for side in (left, right))
        matchers = self._match(query, "sentence")
        return collocates(matchers, left, right, metric, min_count, page_of(limit))

    def frequencies(
        self,
        ngram: int = 1,
        *,
        like: str | None = None,
        against: Index | None = None,
        min_count: int | None = None,
        limit: int | None = 20,
    ) -> pl.DataFrame:
        """The commonest words or n-grams, or those that set this corpus apart from `against`."""
        page, like = page_of(limit), like and normalize(like.strip())
        if against:
            return keywords(self.shards, against.shards, ngram, like, min_count)[page]
        return frequencies(self.shards, ngram, like, max(min_count or 1, 1), limit)[page]

    def matrix(
        self,
        rows: Sequence[str],
        cols: Sequence[str],
        *,
        near: int | None = None,
        at: int | None = None,
        scope: str = "sentence",
        metric: str = "hits",
        window: int | None = None,
    ) -> Matrix:
        """Every row term against every column term: AND, or else NEAR or AT, or a similarity."""
        from moodex.index.matrix import pair_matrix  # Numba takes a while to import.

        return pair_matrix(
            self.shards, rows, cols, near, at, is_document_scope(scope), metric, window
        )

    def contexts(
        self,
        terms: Sequence[Term],
        words: Sequence[str],
        windows: Sequence[Window],
    ) -> Iterator[ContextCounts]:
        """How often each of `words` stands near each of the distinct `terms`, tones aside.

        It comes in blocks of terms, and is quickest with the commonest terms first.
        """
        from moodex.index.contexts import count_contexts

        return count_contexts(self.shards, terms, WordNumbers(words), windows)

    def hits(self, terms: Sequence[Term]) -> NDArray[np.int64]:
        """The sentences that hold each of some distinct terms, tones aside."""
        return np.concatenate([block.hits for block in self.contexts(terms, [], [])])

    def cooccurrences(
        self,
        rows: Sequence[Term],
        cols: Sequence[Term],
        near: int | None,
        at: int | None,
        scope: str,
    ) -> PairCounts:
        """The hits of distinct terms, alone and in pairs, tones aside."""
        from moodex.index.pairs import count_pairs

        nearest, farthest = distance_range(near, at)
        by_document = is_document_scope(scope)
        return count_pairs(self.shards, rows, cols, nearest, farthest, by_document, toneless=True)

    def shared_contexts(
        self, rows: Sequence[Term], cols: Sequence[Term], window: int
    ) -> PairCounts:
        """The different words near each of some distinct terms, and near both of each pair."""
        from moodex.index.shared_contexts import count_shared_contexts

        return count_shared_contexts(self.shards, rows, cols, checked_distance(window))

    def flanks(
        self, words: Sequence[str], groups: Sequence[Sequence[int]], most: int | None = None
    ) -> list[Tallies]:
        """For each group of numbers in `words`, the pairs of `words` that stand round one of it."""
        from moodex.index.flanks import count_flanks

        return count_flanks(self.shards, words, groups, most)

    def vocabulary(self) -> pl.DataFrame:
        """`token`, `occurrences` and `hits` (sentences) for every token, commonest first."""
        return joint_vocabulary(self.shards).sort("occurrences", "token", descending=[True, False])

    def words(self) -> pl.Series:
        """The tokens of the whole index, commonest first. They stay in memory."""
        return self._get_word_counts()["token"]

    def warm(self, progress: Callable[[float], None] = lambda share: None) -> None:
        """Build the postings now, if they are not cached, and not after the first few queries."""
        for done, segment in enumerate(self._segments, 1):
            segment.locator.warm()
            progress(done / len(self._segments))

    def cache_folder(self) -> Path:
        """Where statistics of exactly this content may be kept. It may not exist yet."""
        return self._folder / manifest.CACHE / content_key(self.shards)

    def record_cache_use(self) -> None:
        """Call this after using `cache_folder`, to keep the cache within its limit."""
        cache.record_cache_use(self.cache_folder(), self._whole.cache_folder())

    def close(self) -> None:
        """Release the postings. A later query opens them again."""
        for segment in self._segments:
            segment.locator.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _get_word_counts(self) -> pl.DataFrame:
        """`token` and `occurrences` of the whole index, commonest first."""
        require_polars()
        if self._whole._word_counts is None:
            self._whole._word_counts = self._whole.vocabulary().drop("hits")
        return self._whole._word_counts

    def _by_shard(self, of_sentences: NDArray[Any]) -> list[NDArray[Any]]:
        return np.split(of_sentences, first_sentences(self.shards)[1:-1])

    def _of(self, shards: list[Shard]) -> Index:
        made = copy.copy(self)
        made.shards, made.is_sample, made._whole, made._word_counts = shards, True, made, None
        made._segments = [s for shard in shards for s in segments_of([shard], self.cache_folder())]
        return made

    def _match(self, query: str, scope: str) -> Iterator[Matcher]:
        (tree, words), by_document = parse(query), is_document_scope(scope)
        wanted = expanded(words, self._get_word_counts)
        for segment in self._segments:
            yield Matcher(segment, tree, segment.locator.find(wanted), by_document)
