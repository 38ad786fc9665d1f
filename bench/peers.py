"""SQLite FTS5 and Tantivy, over the very tokens of a moodex index.

As a program, `peers.py fts5|tantivy PATH` counts the lines of standard input (`a AND b`,
`a NEAR/5 b`), as `moodex count INDEX -` does.
"""

import itertools
import sqlite3
import string
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path


def token_lines(index: Path) -> Iterator[str]:
    """Each sentence's tokens, so that a peer's time has no reading or tokenising in it."""
    from moodex.index import Index

    for shard in Index(index).shards:
        column = shard.column()
        words = column.vocabulary.gather(column.tokens).to_list()
        yield from (" ".join(words[a:b]) for a, b in itertools.pairwise(column.bounds.tolist()))


class Fts5:
    def __init__(self, path: Path) -> None:
        self._database = sqlite3.connect(path)
        self._database.execute("PRAGMA mmap_size = 2000000000")

    @staticmethod
    def build(path: Path, lines: Iterable[str]) -> None:
        marks = string.punctuation.replace("'", "''").replace('"', '""')
        with sqlite3.connect(path) as database:
            database.execute(
                "CREATE VIRTUAL TABLE corpus USING "
                f"fts5(text, content='', tokenize=\"ascii tokenchars '{marks}'\")"
            )
            database.executemany("INSERT INTO corpus VALUES (?)", zip(lines))
            database.execute("INSERT INTO corpus(corpus) VALUES ('optimize')")

    @staticmethod
    def query(a: str, b: str, near: int | None) -> str:
        """FTS5's distance is the number of tokens in between."""
        return f'NEAR("{a}" "{b}", {near - 1})' if near else f'"{a}" AND "{b}"'

    def count(self, a: str, b: str, near: int | None) -> int:
        query = self.query(a, b, near)
        rows = self._database.execute("SELECT count(*) FROM corpus WHERE corpus MATCH ?", [query])
        return rows.fetchone()[0]


class Tantivy:
    def __init__(self, path: Path) -> None:
        import tantivy

        index = tantivy.Index.open(str(path))
        self._schema, self._searcher = index.schema, index.searcher()
        self._query, self._occur = tantivy.Query, tantivy.Occur

    @staticmethod
    def build(path: Path, lines: Iterable[str]) -> None:
        import tantivy

        path.mkdir()
        schema = tantivy.SchemaBuilder().add_text_field("text", tokenizer_name="whitespace").build()
        # One thread with room for the whole corpus makes one segment, the quickest to search.
        writer = tantivy.Index(schema, str(path)).writer(3_000_000_000, 1)
        for line in lines:
            writer.add_document(tantivy.Document(text=line))
        writer.commit()
        writer.wait_merging_threads()

    def count(self, a: str, b: str, near: int | None) -> int:
        query, schema = self._query, self._schema
        if near:
            # Slop reaches less far in reverse order, so each order needs a phrase of its own.
            phrases = (query.phrase_query(schema, "text", p, near - 1) for p in ([a, b], [b, a]))
            clauses = [(self._occur.Should, phrase) for phrase in phrases]
        else:
            clauses = [(self._occur.Must, query.term_query(schema, "text", w)) for w in (a, b)]
        return self._searcher.search(query.boolean_query(clauses), 1, count=True).count


PEERS = {"fts5": Fts5, "tantivy": Tantivy}

if __name__ == "__main__":
    peer = PEERS[sys.argv[1]](Path(sys.argv[2]))
    for line in sys.stdin:
        a, operator, b = line.split()
        print(peer.count(a, b, int(operator.partition("/")[2] or 0)), flush=True)
