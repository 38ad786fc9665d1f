"""An index's folder in a writer's hands: one at a time, and a change all at once or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from moodex.errors import MoodexError
from moodex.index import locator, manifest
from moodex.index.allowance import allowance
from moodex.index.atomic import sole_writer, sync
from moodex.index.cache import ENTRY_GLOB
from moodex.index.journal import Journal
from moodex.index.manifest import Manifest
from moodex.index.segments import segments_of
from moodex.index.shard import listed_shards


@contextmanager
def claimed(out: Path, may_exist: bool) -> Iterator[None]:
    """Be the folder's only writer. Of unlisted shards, only a failure's finished ones stay."""
    created = not out.exists()
    ours = created or (out / manifest.LOCK).is_file()
    if not ours and (not out.is_dir() or any(out.iterdir())):
        raise MoodexError(f"{out} already holds something else: choose a new --out")
    out.mkdir(parents=True, exist_ok=True)
    with sole_writer(out / manifest.LOCK):
        if (out / manifest.MANIFEST).exists() and not may_exist:
            raise MoodexError(
                f"{out} already holds an index: choose a new --out, --append or --overwrite"
            )
        (out / manifest.SHARDS).mkdir(exist_ok=True)
        _drop_unlisted_shards(out)
        try:
            yield
            Journal(out).clear()
        finally:
            _drop_unlisted_shards(out)
            # A cluster's tasks may write on. The lock file lets the next build clear that away.
            if not (out / manifest.MANIFEST).exists() and not allowance.get().cluster:
                with suppress(OSError):
                    (out / manifest.SHARDS).rmdir()
                    Journal(out).clear()
                    (out / manifest.LOCK).unlink()
                    if created:
                        out.rmdir()


def _drop_unlisted_shards(out: Path) -> None:
    listed = manifest.read_manifest(out).shards if (out / manifest.MANIFEST).exists() else []
    kept = Journal(out).names().union(shard.name for shard in listed)
    for folder in list((out / manifest.SHARDS).iterdir()):
        if folder.name not in kept:
            shutil.rmtree(folder, ignore_errors=True)


def publish(out: Path, contents: Manifest) -> None:
    """Swap the manifest, then drop the cached statistics that are of other content."""
    sync(out / manifest.SHARDS)
    manifest.write_manifest(out, contents)
    cache = out / manifest.CACHE
    for folder in cache.glob(ENTRY_GLOB):
        shutil.rmtree(folder, ignore_errors=True)
    current = {segment.locator.path for segment in segments_of(listed_shards(out, contents), cache)}
    for path in set(cache.glob(f"{locator.FOLDER}/*")) - current:
        with suppress(OSError):
            path.unlink()
