"""What the API answers: the shapes that its OpenAPI document states, and writing them."""

import io
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import msgspec
import polars as pl
from pydantic import BaseModel, ConfigDict, Field
from starlette.responses import Response

from moodex.cli.explorer.parameters import Parameters
from moodex.cli.explorer.work import on_thread
from moodex.index.writing import write_rows


@dataclass(frozen=True)
class Found:
    rows: pl.DataFrame
    total: int | None = None
    """Before paging, if there was any."""
    summary: dict[str, Any] = field(default_factory=dict)


async def answer(asked: Parameters, find: Callable[[], Found | pl.DataFrame]) -> Response:
    def work(notes: list[str]) -> Response:
        found = find()
        found = found if isinstance(found, Found) else Found(found)
        if asked.format == "csv":
            flat = found.rows.select(~pl.selectors.nested())
            write_rows([flat], file := io.BytesIO(), "csv")
            saved = {"Content-Disposition": 'attachment; filename="moodex.csv"'}
            return Response(file.getvalue(), headers=saved, media_type="text/csv")
        content = {
            "total": len(found.rows) if found.total is None else found.total,
            **({"summary": found.summary} if found.summary else {}),
            "notes": list(dict.fromkeys(notes)),
            "columns": found.rows.columns,
            "rows": msgspec.Raw(found.rows.write_json()),
        }
        return Response(msgspec.json.encode(content), media_type="application/json")

    return await on_thread(work)


class Problem(BaseModel):
    detail: str = Field(description="One line, with the cause and the remedy.")


class Table[R](BaseModel):
    total: int = Field(description="The rows, or for a concordance the hits, on all pages.")
    notes: list[str] = Field(description="What a command would say on standard error.")
    columns: list[str]
    rows: list[R]


class _Open(BaseModel):
    """Its further columns depend on the index or the lexicon."""

    model_config = ConfigDict(extra="allow")


class LexiconInfo(BaseModel):
    name: str
    terms: int
    dimensions: list[str]
    adapted: bool


class Info(BaseModel):
    name: str
    version: str
    language: str
    sentences: int
    documents: int
    tokens: int
    fields: list[str]
    lexica: list[LexiconInfo]
    most_hits: int


class Hits(BaseModel):
    query: str
    hits: int


class Token(BaseModel):
    token: str


class Line(_Open):
    hit: int
    source: str
    line: int | None
    left: str
    match: str
    right: str
    text: str
    spans: list[tuple[int, int]] = Field(description="Of the matches in text, in code points.")


class Collocate(BaseModel):
    collocate: str
    count: int
    occurrences: int
    log_dice: float
    pmi: float
    log_likelihood: float


class Neighbour(BaseModel):
    term: str
    cosine: float
    hits: int


class Rating(BaseModel):
    lexicon: str
    dimension: str
    rating: float
    sd: float | None
    low: float | None
    high: float | None
    general: float | None
    source: str


class Reason(BaseModel):
    term: str
    dimension: str | None
    role: str
    rating: float | None
    sd: float | None
    similarity: float | None
    pull: float | None
    text: str | None


class Entry(_Open):
    term: str = ""
    hits: int = 0
    source: str | None = None


class Difference(BaseModel):
    term: str
    first: float
    second: float
    difference: float
    hits: int


class Agreement(BaseModel):
    r: float | None
    mean_absolute_difference: float | None


class Comparison(Table[Difference]):
    summary: Agreement


class Score(_Open):
    text: str | None
    coverage: float


class Share(_Open):
    term: str
    note: str | None
    start: int = Field(description="In the text, in code points.")
    end: int
