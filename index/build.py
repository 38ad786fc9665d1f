"""Building an index: one process reads, the others each turn a batch of documents into a shard."""

import logging
import secrets
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

import polars as pl

from moodex.errors import MoodexError, name_path_on_full_disk
from moodex.index import manifest
from moodex.index.batches import SHARD_CHARS, shard_batches
from moodex.index.dedupe import Deduplicator
from moodex.index.documents import DocumentReader
from moodex.index.engine import Index
from moodex.index.files import as_paths, drop_repeated_files, find_files, source_name
from moodex.index.folder import claimed, publish
from moodex.index.header import find_column
from moodex.index.journal import Journal, batch_key
from moodex.index.manifest import Manifest, ShardEntry
from moodex.index.reading import StrPath
from moodex.index.sentences import split_documents
from moodex.index.shard import Shard, listed_shards, write_shard
from moodex.index.source_checks import CheckedReader, IndexedSources
from moodex.index.tokens import language_code
from moodex.index.workers import process_map

type _Batch = tuple[pl.DataFrame, float]
type _Task = tuple[int, pl.DataFrame, pl.Series | None, float]

_log = logging.getLogger(__name__)


def build_index(
    paths: StrPath | Iterable[StrPath],
    out: StrPath,
    *,
    language: str | None = None,
    presplit: bool = False,
    column: str | None = None,
    keep: Sequence[str] = (),
    encoding: str = "utf-8",
    append: bool = False,
    dedupe: bool = False,
    allow_repeats: bool = False,
    overwrite: bool = False,
    jobs: int | None = None,
    shard_chars: int = SHARD_CHARS,
    progress: Callable[[float], None] = lambda share: None,
) -> Index:
    """Index files and folders into the folder `out`.

    With `presplit`, each line or record is one sentence. `column` names the text of a record, and
    `keep` the fields to store. `append` adds to an index, in its language and with its fields.
    `dedupe` leaves out repeated sentences. Without that or `allow_repeats`, a file that the index
    already has is refused. So is a file in another language, unless `language` is stated.
    `overwrite` replaces an index, and only once the new one is whole. A build that was interrupted
    goes on from its finished shards. `progress` is called with the share that is done.
    """
    if append and overwrite:
        raise MoodexError("--append and --overwrite exclude each other: give one")
    code = language_code("en" if language is None else language)
    out, keep = Path(out), [keep] if isinstance(keep, str) else keep
    named = as_paths(paths)
    files = find_files(named)
    if not allow_repeats:
        files = drop_repeated_files(files)
    with name_path_on_full_disk(out), claimed(out, overwrite or append):
        old = Manifest(code, [], [], [])
        if append and (out / manifest.MANIFEST).exists():
            old = Index(out).manifest
        elif append:
            _log.warning(f"{out} held no index to append to, so it is a new one")
        if language and code != old.language:
            raise MoodexError(
                f"{out} is in {old.language!r}: leave out --lang, or choose a new --out"
            )
        old_shards = listed_shards(out, old)
        fields = [*dict.fromkeys([*old.fields, *(find_column(old.fields, k) or k for k in keep)])]
        sources = [*old.sources, *map(source_name, files)]
        reader = DocumentReader(old.language, presplit, column, fields, encoding)
        for shard in old_shards:
            stored = (shard.field(name, pl.UInt64) for name in ("snippet_hash", "title_hash"))
            reader.skip(*(hashes.drop_nulls().to_numpy() for hashes in stored))
        indexed = None if dedupe or allow_repeats else IndexedSources(old_shards, old.sources)
        checked = CheckedReader(reader, bool(language), indexed, files[-1] if files else None)
        batches = shard_batches(files, checked, shard_chars)
        numbered = ((b.with_columns(pl.col("source") + len(old.sources)), s) for b, s in batches)
        batches = _with_every_field(numbered, set(fields) - set(old.fields))
        seen = Deduplicator(old_shards) if dedupe else None
        shards, earlier = [], Journal(out).names()
        with closing(_write_shards(batches, out, old, reader, seen, jobs)) as written:
            for entry, share in written:
                # A cluster's workers might have written to a disk of their own.
                Shard(out / manifest.SHARDS / entry.name, entry).check_sizes()
                shards.append(entry)
                progress(share)
        if resumed := len(earlier.intersection(entry.name for entry in shards)):
            _log.warning(f"resumed: {resumed:,} of {len(shards):,} shard(s) were already finished")
        elif earlier:
            _log.warning("started afresh: the earlier build had other text, options or --memory")
        if seen and seen.dropped:
            _log.warning(f"left out {seen.dropped:,} repeated sentence(s)")
        if any(entry.tokens for entry in shards):
            publish(out, Manifest(old.language, fields, sources, [*old.shards, *shards]))
        else:
            shown = ", ".join(map(str, named[:3])) + (", ..." if len(named) > 3 else "")
            if not old.shards:
                Journal(out).clear()
                raise MoodexError(
                    f"{shown or 'the corpus'}: no words to index: give files with text"
                )
            _log.warning(f"{shown}: no new words to add, so {out} is as it was")
    return Index(out)


def _with_every_field(batches: Iterator[_Batch], unseen: set[str]) -> Iterator[_Batch]:
    batch = None
    for batch, share in batches:
        unseen = {name for name in unseen if not batch[manifest.FIELD_PREFIX + name].count()}
        yield batch, share
    if unseen and batch is not None:
        raise MoodexError(f"no record has a field {min(unseen)!r}: check --keep")


def _write_shards(
    batches: Iterator[_Batch],
    out: Path,
    old: Manifest,
    reader: DocumentReader,
    seen: Deduplicator | None,
    jobs: int | None,
) -> Generator[tuple[ShardEntry, float]]:
    """Workers split the sentences, unless all must pass this process to be told from repeats."""
    journal, base = Journal(out.resolve()), [entry.name for entry in old.shards[-1:]]
    folder, language, presplit = out.resolve() / manifest.SHARDS, reader.language, reader.presplit

    def split(batch: pl.DataFrame) -> tuple[pl.DataFrame, pl.Series]:
        sentences, sizes = split_documents(batch, language, presplit)
        about = batch.drop("text", "title", "presplit", strict=False)
        return about.with_columns(sentences=sizes), sentences

    def tasks() -> Iterator[_Task]:
        for number, (batch, share) in enumerate(batches):
            documents, sentences = seen.unseen(*split(batch)) if seen else (batch, None)
            if len(documents):
                yield number, documents, sentences, share

    def write(task: _Task) -> tuple[ShardEntry, float]:
        number, documents, sentences, share = task
        tables = [documents] if sentences is None else [documents, sentences.to_frame()]
        key = batch_key([base, number, language, presplit], *tables)
        if entry := journal.finished(key):
            return entry, share
        parts = split(documents) if sentences is None else (documents, sentences)
        # A name for each attempt, since a worker that was given up for dead may still be writing.
        entry = write_shard(folder / f"{secrets.token_hex(4)}-{number:05}", *parts)
        journal.record(key, entry)
        return entry, share

    return process_map(write, tasks(), jobs, folder)
