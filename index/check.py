"""Verifying an index, and rebuilding the parts that are derived from others."""

import shutil
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import polars as pl

from moodex.errors import MoodexError
from moodex.index import lucene, manifest
from moodex.index.atomic import sole_writer, sync
from moodex.index.column import Column
from moodex.index.finder import TermFinder
from moodex.index.reading import StrPath
from moodex.index.segments import segments_of
from moodex.index.shard import Shard, listed_shards, write_lucene

COLUMNS = ("part", "status", "problem")
OK, DAMAGED, REPAIRED = "ok", "damaged", "repaired"

_SAMPLES = 50


def check_index(
    path: StrPath, *, repair: bool = False, progress: Callable[[float], None] = lambda share: None
) -> pl.DataFrame:
    """`part`, `status` (ok, damaged or repaired) and `problem` for every part of an index.

    With `repair`, a damaged Lucene part is rebuilt and damaged postings are removed.
    """
    folder = Path(path)
    manifest.read_manifest(folder)  # Taking the lock would mark any folder as an index.
    rows: list[tuple[Path, str, str | None]] = []
    with sole_writer(folder / manifest.LOCK) if repair else nullcontext():
        shards = listed_shards(folder, manifest.read_manifest(folder))
        for done, shard in enumerate(shards, 1):
            try:
                column = _verified_column(shard)
            except MoodexError as error:
                rows.append((shard.folder, DAMAGED, str(error)))
                continue
            rows += [(shard.folder, OK, None), _check_lucene(shard, column, repair)]
            progress(done / len(shards))
        for segment in segments_of(shards, folder / manifest.CACHE):
            if (file := segment.locator.path).exists():
                if (postings := segment.locator.cached()) and postings.is_sound():
                    rows.append((file, OK, None))
                    continue
                if repair:
                    file.unlink()
                rows.append((file, REPAIRED if repair else DAMAGED, "it fails its checksum"))
    named = [(part.relative_to(folder).as_posix(), *rest) for part, *rest in rows]
    return pl.DataFrame(named, dict.fromkeys(COLUMNS, pl.String), orient="row")


def _verified_column(shard: Shard) -> Column:
    for name in shard.entry.files:
        shard.verified(name)
    column = shard.column()
    if (len(shard.document_sizes()), len(column), len(column.tokens)) != shard.sizes():
        raise MoodexError(
            f"{shard.folder} is not of the size in the manifest: restore the manifest"
        )
    return column


def _check_lucene(shard: Shard, column: Column, repair: bool) -> tuple[Path, str, str | None]:
    folder = shard.folder / lucene.FOLDER
    problem = _lucene_problem(folder, shard, column)
    if problem and repair:
        draft = folder.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        write_lucene(draft, column)
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)
        sync(shard.folder)
        return folder, DAMAGED if _lucene_problem(folder, shard, column) else REPAIRED, problem
    return folder, DAMAGED if problem else OK, problem


def _lucene_problem(folder: Path, shard: Shard, column: Column) -> str | None:
    """Lucene's own checksums, then its totals and a sample of its hits against the column's."""
    starts = np.linspace(0, len(column.tokens) - 1, min(_SAMPLES, len(column.tokens)), dtype=int)
    runs = (column.tokens[start : start + 1 + i % 3] for i, start in enumerate(starts))
    terms = list({tuple(column.vocabulary.gather(run)) for run in runs})
    found = TermFinder(terms).find(column)
    owners = column.owners()[found.starts]
    hits = [len(np.unique(owners[found.terms == i])) for i in range(len(terms))]
    totals = len(column), len(column.tokens), shard.vocabulary()["hits"].sum()
    try:
        if lucene.verified_counts(folder, terms) != (totals, hits):
            return "its counts differ from the token column's"
    except lucene.DamagedError as error:
        return str(error)
    return None
