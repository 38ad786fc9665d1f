"""A harvest from start to finish, whatever its source."""

from collections.abc import Iterable
from pathlib import Path

from moodex import limits
from moodex.errors import MoodexError, name_path_on_full_disk
from moodex.harvest.coverage import Coverage, coverage
from moodex.harvest.source import Estimate, Job, Progress, Source
from moodex.harvest.store import Ledger, Settings, open_store, read_ledger, word_key
from moodex.index.reading import StrPath


def harvest(
    words: Iterable[str],
    out: StrPath,
    source: Source,
    *,
    per_word: int = 500,
    progress: Progress = lambda share, status: None,
) -> Coverage:
    """Collect up to `per_word` snippets for each word into the folder `out`, or go on doing so.

    Words that fail are left for the next call: see `Coverage.complete`. What would make all
    others fail too, such as a bad key, raises `MoodexError`.
    """
    keyed, out = _keyed(words, per_word), Path(out)
    source.check()
    with name_path_on_full_disk(out), open_store(out, _settings(source, out, per_word)) as store:
        job = Job(_to_do(keyed, store.ledger), per_word, out)
        try:
            source.collect(job, store, progress)
        except MoodexError as error:
            so_far = coverage(keyed, store.ledger, per_word)
            if so_far.done:
                raise MoodexError(f"{error}. So far: {so_far}") from None
            raise
    return coverage(keyed, store.ledger, per_word)


def estimate_harvest(
    words: Iterable[str], out: StrPath, source: Source, *, per_word: int = 500
) -> Estimate:
    """The words that are left, and the requests and seconds that `harvest` would take for them."""
    keyed, out = _keyed(words, per_word), Path(out)
    ledger = read_ledger(out, _settings(source, out, per_word))
    return source.estimate(Job(_to_do(keyed, ledger), per_word, out))


def _settings(source: Source, out: Path, per_word: int) -> Settings:
    return {**source.settings(out), "per-word": per_word}


def _keyed(words: Iterable[str], per_word: int) -> dict[str, str]:
    """Each word under its key, in its first spelling."""
    if not 1 <= per_word <= limits.PER_WORD:
        raise MoodexError(f"--per-word runs from 1 to {limits.PER_WORD:,}: give such a number")
    if isinstance(words, str | Path):
        raise MoodexError("the words must be a list: read a file with read_vocabulary")
    keyed: dict[str, str] = {}
    for word in words:
        if len(word) > limits.SNIPPET_CHARS:
            raise MoodexError(f"{word[:40]!r} is too long for a word: give one word or phrase")
        if key := word_key(word):
            keyed.setdefault(key, word.strip())
        if len(keyed) > limits.HARVEST_WORDS:
            raise MoodexError(f"more than {limits.HARVEST_WORDS:,} words: harvest them in parts")
    if not keyed:
        raise MoodexError("no words to harvest: give one word or phrase a line")
    return keyed


def _to_do(keyed: dict[str, str], ledger: Ledger) -> list[str]:
    """Untried words first, so that words which always fail cannot hold up the rest."""
    untried = [key for key in keyed if key not in ledger.done and key not in ledger.failed]
    return [keyed[key] for key in (*untried, *ledger.failed) if key in keyed]
