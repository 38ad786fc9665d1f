"""Snippets from a corpus on disk, for the whole vocabulary in one pass.

Each batch leaves the sentences that may still win on disk, so that memory holds tickets only and
an interrupted pass goes on from its last batch. The winners are written when the pass ends.
"""

import io
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodex.errors import MoodexError
from moodex.harvest.corpus import KEPT, Batch, FileCorpus, IndexCorpus, Position, open_corpus
from moodex.harvest.sampling import Array, Lottery, Reservoir
from moodex.harvest.source import Estimate, Job, Progress
from moodex.harvest.spool import Spool, Spooled
from moodex.harvest.store import Settings, Store
from moodex.index import snippets
from moodex.index.batches import SHARD_CHARS
from moodex.index.documents import DocumentReader
from moodex.index.files import as_paths
from moodex.index.finder import TermFinder
from moodex.index.reading import StrPath
from moodex.index.threads import threaded_map
from moodex.index.tokens import Term, language_code, terms_of
from moodex.index.workers import process_map, worker_count

_PASS_SHARE = 0.7
_TRIAL_CHARS = 8_000_000
_RECORDS_AT_ONCE = 50_000


class Local:
    """Files and folders, read as `build_index` reads them, or one index.

    A snippet is a sentence that holds the word. Each word gets a uniform sample of its own, which
    is the same for the same `seed`. The folders are read `without` some files, such as the word
    list, and without the harvest itself.
    """

    def __init__(
        self,
        paths: StrPath | Iterable[StrPath],
        *,
        language: str = "en",
        presplit: bool = False,
        column: str | None = None,
        encoding: str = "utf-8",
        seed: int = 0,
        jobs: int | None = None,
        without: Iterable[StrPath] = (),
        batch_chars: int = SHARD_CHARS,
    ) -> None:
        self._paths, self._without = as_paths(paths), as_paths(without)
        self._reader = DocumentReader(language_code(language), presplit, column, KEPT, encoding)
        self._seed, self._jobs, self._chars = seed, jobs, batch_chars
        self._corpus: FileCorpus | IndexCorpus  # Listed by `settings`, with which a run starts.

    def settings(self, out: Path) -> Settings:
        reader = self._reader
        self._corpus = open_corpus(self._paths, reader, [out, *self._without])
        return {
            "source": "local",
            "corpus": self._corpus.identity,
            "lang": reader.language,
            "presplit": reader.presplit,
            "corpus-column": reader.column,
            "corpus-encoding": reader.encoding,
            "seed": self._seed,
        }

    def check(self) -> None:
        """Nothing is needed."""

    def estimate(self, job: Job) -> Estimate:
        """From the time that the start of the corpus takes."""
        seconds = 0.0
        if job.words:
            draw, start = _Draw(job, self._seed), time.perf_counter()
            if batch := next(self._batches((0, 0), _TRIAL_CHARS), None):
                draw.candidates(batch, Reservoir(draw.lottery).bars)
                seconds = (time.perf_counter() - start) / max(batch.share, 1e-9)
                seconds /= worker_count(self._jobs) * _PASS_SHARE
        return Estimate(len(job.words), 0, seconds)

    def collect(self, job: Job, store: Store, progress: Progress) -> None:
        spool = Spool(job.out, [store.ledger.settings, self._corpus.version, job.words])
        if job.words:
            draw = _Draw(job, self._seed)
            winners, spooled = self._sample(draw, spool, progress)
            counts = np.zeros(len(job.words), np.int64)
            chunks = _chunks(winners, draw.lottery, spool, spooled)
            as_lines = partial(_json_lines, pl.Series(job.words), draw)
            for lines, words, share in threaded_map(as_lines, chunks):
                store.add(lines)
                counts += np.bincount(words, minlength=len(counts))
                progress(_PASS_SHARE + (1 - _PASS_SHARE) * share, "writing the snippets")
            store.commit(dict(zip(job.words, counts.tolist(), strict=True)))
        spool.remove()

    def _sample(
        self, draw: _Draw, spool: Spool, progress: Progress
    ) -> tuple[Array, list[tuple[str, int]]]:
        """The winners, whose places count through the spooled batches, given by name and length."""
        reservoir = Reservoir(draw.lottery)
        spooled: list[tuple[str, int]] = []
        places, start = 0, (0, 0)

        def enter(batch: Spooled) -> None:
            nonlocal places, start
            reservoir.add(batch.tickets, batch.rows + np.uint64(places))
            spooled.append((batch.name, batch.length))
            places, start = places + batch.length, batch.resume_at

        def work(task: tuple[Batch, Array]) -> tuple[Spooled, float]:
            sentences, tickets, rows = draw.candidates(*task)
            name = spool.put_sentences(sentences)
            return Spooled(name, len(sentences), tickets, rows, task[0].resume_at), task[0].share

        for batch in spool.resume():
            enter(batch)
        tasks = ((batch, reservoir.bars.copy()) for batch in self._batches(start, self._chars))
        with closing(process_map(work, tasks, self._jobs, spool.folder)) as finished:
            for batch, share in finished:
                spool.finish(len(spooled), batch)
                enter(batch)
                progress(_PASS_SHARE * share, "reading the corpus")
        if not spooled:
            raise MoodexError(
                f"{self._paths[0]} has no text in this language: give files with text"
            )
        return reservoir.drain(), spooled

    def _batches(self, start: Position, chars: int) -> Iterator[Batch]:
        try:
            yield from self._corpus.batches(start, chars)
        except MoodexError as error:  # In a harvest, the plain options are the vocabulary's.
            raise MoodexError(re.sub(r" --(?=column|encoding)", " --corpus-", str(error))) from None


class _Draw:
    """The lottery of one job. Words with the same tokens share a term, and so a sample."""

    def __init__(self, job: Job, seed: int) -> None:
        numbers: dict[Term, int] = {}
        terms = [numbers.setdefault(term, len(numbers)) for term in terms_of(job.words)]
        self.lottery = Lottery(list(numbers), job.per_word, seed)
        self._finder = TermFinder(list(numbers))
        words = pl.DataFrame({"term": terms}).with_row_index("word")
        self.words_of_term = words.group_by("term", maintain_order=True).agg("word")["word"]

    def candidates(self, batch: Batch, bars: Array) -> tuple[pl.DataFrame, Array, Array]:
        """A batch's sentences that may win, their sorted tickets, and the row of each ticket."""
        sentences, column = batch.load()
        found = self._finder.find(column)
        sentences, rows = _only(sentences, column.owners()[found.starts])
        digests = snippets.snippet_digests(sentences["url"], sentences["contents"])
        tickets = self.lottery.tickets(found.terms, snippets.short_hashes(digests)[rows])
        hopeful = tickets < bars[found.terms]
        tickets, rows = self.lottery.winners(tickets[hopeful], rows[hopeful])
        sentences, rows = _only(
            sentences.with_columns(id=pl.Series(digests, dtype=pl.Binary)), rows
        )
        return sentences, tickets, rows


def _only(sentences: pl.DataFrame, rows: NDArray[np.unsignedinteger]) -> tuple[pl.DataFrame, Array]:
    """The sentences that `rows` point to, and `rows` renumbered for them."""
    used = np.zeros(len(sentences), bool)
    used[rows] = True
    return sentences.filter(used), (np.cumsum(used) - 1).view(np.uint64)[rows]


type _Chunk = tuple[pl.DataFrame, Array, Array, float]
"""Sentences, the rows and terms of some winners among them, and the share of all winners."""


def _chunks(
    winners: Array, lottery: Lottery, spool: Spool, spooled: list[tuple[str, int]]
) -> Iterator[_Chunk]:
    bits, first, start = lottery.word_bits, np.uint64(0), 0
    for name, length in spooled:
        end = int(winners.searchsorted(first + np.uint64(length) << bits))
        sentences = spool.sentences(name).with_columns(pl.col("id").bin.encode("hex"))
        for i in range(start, end, _RECORDS_AT_ONCE):
            chunk = winners[i : min(i + _RECORDS_AT_ONCE, end)]
            places = chunk >> bits
            yield (
                sentences,
                places - first,
                chunk - (places << bits),
                (i + len(chunk)) / len(winners),
            )
        first, start = first + np.uint64(length), end


def _json_lines(
    words: pl.Series, draw: _Draw, chunk: _Chunk
) -> tuple[memoryview, NDArray[np.uint32], float]:
    sentences, rows, terms, share = chunk
    pairs = pl.DataFrame({"row": rows, "word": draw.words_of_term.gather(terms)}).explode("word")
    records = sentences[pairs["row"]].with_columns(
        query=words.gather(pairs["word"]), source=pl.lit("local")
    )
    lines = io.BytesIO()
    records.select(snippets.FIELDS).write_ndjson(lines)
    return lines.getbuffer(), pairs["word"].to_numpy(), share
