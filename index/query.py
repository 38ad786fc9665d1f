"""A query as a tree. docs/queries.md defines what each node means.

Nodes are never changed. They are not frozen, since that makes them slower to build.
"""

from dataclasses import dataclass

from moodex import limits
from moodex.errors import MoodexError


@dataclass(slots=True, unsafe_hash=True)
class Wildcard:
    """Any word that fits `pattern`, in which `*` is any characters and `?` is one."""

    pattern: str


@dataclass(slots=True, unsafe_hash=True)
class Phrase:
    """Parts in a row. None is a slot for any word; at least one part is not."""

    parts: tuple[Query | None, ...]


@dataclass(slots=True, unsafe_hash=True)
class Near:
    """Two parts 1 to `distance` positions apart, or just `distance` apart, in either order."""

    left: Query
    right: Query
    distance: int
    exact: bool


@dataclass(slots=True, unsafe_hash=True)
class And:
    parts: tuple[Query, ...]


@dataclass(slots=True, unsafe_hash=True)
class Or:
    parts: tuple[Query, ...]


@dataclass(slots=True, unsafe_hash=True)
class Not:
    part: Query


type Word = str | Wildcard
type Query = Word | Phrase | Near | And | Or | Not


def has_extent(query: Query) -> bool:
    """Whether a match is one run of words, so that it can stand in a phrase, NEAR or AT."""
    if isinstance(query, Or):
        return all(map(has_extent, query.parts))
    return isinstance(query, (str, Wildcard, Phrase))


def count_leaves(query: Query | None) -> int:
    """Return the number of words, wildcards and slots in `query`, repeated ones included."""
    match query:
        case Phrase(parts) | And(parts) | Or(parts):
            return sum(map(count_leaves, parts))
        case Near(left, right):
            return count_leaves(left) + count_leaves(right)
        case Not(part):
            return count_leaves(part)
    return 1


def checked_distance(distance: int) -> int:
    if not 1 <= distance <= limits.DISTANCE:
        raise MoodexError(f"a distance runs from 1 (neighbours) to {limits.DISTANCE:,}")
    return distance


def distance_range(near: int | None, at: int | None) -> tuple[int, int]:
    """How near and how far apart a pair may stand. A farthest of 0 is anywhere."""
    if near is not None and at is not None:
        raise MoodexError("--near and --at exclude each other: give one")
    distance = at if near is None else near
    return at or 1, 0 if distance is None else checked_distance(distance)


def is_document_scope(scope: str) -> bool:
    if scope not in ("sentence", "document"):
        raise MoodexError(f"there is no scope {scope!r}: choose sentence or document")
    return scope == "document"
