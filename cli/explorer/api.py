"""The API's routes. Each calls the library as its command does."""

from importlib.metadata import version
from typing import Annotated, Any

import polars as pl
from fastapi import APIRouter, Query
from starlette.responses import Response

from moodex import limits
from moodex.affect import similar_terms
from moodex.affect.texts.sources import as_series
from moodex.cli.explorer import parameters, replies
from moodex.cli.explorer.holdings import Holdings
from moodex.cli.explorer.replies import Found, Table, answer
from moodex.errors import MoodexError
from moodex.index import Index, tokenize
from moodex.index.paging import page_of

_PROBLEMS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": replies.Problem, "description": "A mistake in the request, or a refusal."},
    503: {"model": replies.Problem, "description": "Out of time. With Retry-After, ask again."},
}


def _table(shape: Any) -> dict[str, Any]:
    return {"response_model": shape, "responses": {200: {"content": {"text/csv": {}}}}}


def corpus_routes(holdings: Holdings, time_limit: float) -> APIRouter:
    routes = APIRouter(responses=_PROBLEMS)

    def corpus(where: list[str], scope: str = "sentence") -> Index:
        return holdings.index.where(*where, scope=scope, files=False)

    @routes.get("/info")
    async def info(asked: Annotated[parameters.Nothing, Query()]) -> replies.Info:
        """The index's size, language and fields, and the lexica that are open."""
        lexica = {name: shown.browser.lexicon for name, shown in holdings.lexica.items()}
        return replies.Info(
            **vars(holdings.size),
            name=holdings.index.path.resolve().name,
            version=version("moodex"),
            most_hits=limits.REQUEST_HITS,
            lexica=[
                replies.LexiconInfo(
                    name=name,
                    terms=len(one.terms),
                    dimensions=one.dimensions,
                    adapted=one.general is not None,
                )
                for name, one in lexica.items()
            ],
        )

    @routes.get("/count", **_table(Table[replies.Hits]))
    async def count(asked: Annotated[parameters.Count, Query()]) -> Response:
        """The sentences or documents that match each query, as moodex count gives them."""

        def find() -> pl.DataFrame:
            part = corpus(asked.where, asked.scope)
            hits = [part.count(query, asked.scope) for query in asked.q]
            return pl.DataFrame({"query": asked.q, "hits": hits})

        return await answer(asked, find)

    @routes.get("/tokens", **_table(Table[replies.Token]))
    async def tokens(asked: Annotated[parameters.OfTerm, Query()]) -> Response:
        """The tokens that a term is looked for as. Most punctuation is none."""
        found = pl.Series("token", tokenize(asked.term), pl.String)
        return await answer(asked, found.to_frame)

    @routes.get("/search", **_table(Table[replies.Line]))
    async def search(asked: Annotated[parameters.Search, Query()]) -> Response:
        """A page of a query's hits in their context, as moodex search gives it."""

        def find() -> Found:
            options = asked.model_dump(exclude={"q", "where", "format"})
            found = corpus(asked.where, asked.scope).search(asked.q, **options)
            return Found(found.lines, found.hits)

        return await answer(asked, find)

    @routes.get("/collocates", **_table(Table[replies.Collocate]))
    async def collocates(asked: Annotated[parameters.Collocates, Query()]) -> Response:
        """The words that keep company with a query's matches, as moodex collocates lists them."""

        def find() -> Found:
            options = asked.model_dump(exclude={"q", "where", "format", "limit"})
            rows = corpus(asked.where).collocates(asked.q, limit=0, **options)
            return Found(rows[page_of(asked.limit)], len(rows))

        return await answer(asked, find)

    @routes.get("/similar", **_table(Table[replies.Neighbour]))
    async def similar(asked: Annotated[parameters.Similar, Query()]) -> Response:
        """The words whose contexts are most like a term's, as moodex similar lists them."""

        def find() -> Found:
            index = holdings.space.result().index
            rows = similar_terms(index, asked.term, min_count=asked.min_count, limit=0)
            return Found(rows[page_of(asked.limit)], len(rows))

        await holdings.space.ready(time_limit)
        return await answer(asked, find)

    @routes.get("/explain", **_table(Table[replies.Reason]))
    async def explain(asked: Annotated[parameters.Explain, Query()]) -> Response:
        """The rated words that pulled a term's ratings up and down, as in moodex explain."""
        await holdings.explainer.ready(time_limit)
        return await answer(asked, lambda: holdings.explain(asked.term, asked.top, asked.examples))

    return routes


def lexicon_routes(holdings: Holdings) -> APIRouter:
    routes = APIRouter(responses=_PROBLEMS)

    @routes.get("/ratings", **_table(Table[replies.Rating]))
    async def ratings(asked: Annotated[parameters.OfTerm, Query()]) -> Response:
        """A term's ratings in every lexicon. Nine in ten human ratings lie from low to high."""

        def named(name: str) -> pl.DataFrame:
            rows = holdings.lexicon(name).browser.ratings(asked.term)
            return rows.select(pl.lit(name).alias("lexicon"), pl.all())

        return await answer(asked, lambda: pl.concat(map(named, [*holdings.lexica] or [""])))

    @routes.get("/lexicon", **_table(Table[replies.Entry]))
    async def lexicon(asked: Annotated[parameters.Terms, Query()]) -> Response:
        """A lexicon's rows, from -1 to 1. The filters are those of moodex export."""

        def find() -> Found:
            rows = holdings.lexicon(asked.lexicon).browser.terms(asked.like, asked.filter)
            chosen = [_column(rows, name) for name in dict.fromkeys(asked.column)]
            return Found(_page(rows, asked)[chosen or rows.columns], len(rows))

        return await answer(asked, find)

    @routes.get("/compare", **_table(replies.Comparison))
    async def compare(asked: Annotated[parameters.Compare, Query()]) -> Response:
        """The terms that two lexica both rate, those on which they differ most first."""

        def find() -> Found:
            second = holdings.lexicon(asked.second).browser if asked.second else None
            first = holdings.lexicon(asked.first).browser
            rows = first.compare(second, asked.dimension, asked.like, asked.min_hits)
            summary = rows.select(
                r=pl.corr("first", "second"),
                mean_absolute_difference=pl.col("difference").abs().mean(),
            )
            return Found(_page(rows, asked), len(rows), summary.row(0, named=True))

        return await answer(asked, find)

    @routes.post("/score", **_table(Table[replies.Score]))
    async def score(
        given: parameters.Texts, asked: Annotated[parameters.Parameters, Query()]
    ) -> Response:
        """A row of ratings for each text, as moodex score gives it."""
        texts = as_series(given.texts).to_frame("text")
        return await answer(
            asked, lambda: holdings.lexicon(given.lexicon).scorer.score_frame(texts)
        )

    @routes.post("/shares", **_table(Table[replies.Share]))
    async def shares(
        given: parameters.Text, asked: Annotated[parameters.Parameters, Query()]
    ) -> Response:
        """Each term's share of a text's ratings, as in moodex score --explain, and its place."""
        return await answer(
            asked, lambda: holdings.lexicon(given.lexicon).scorer.locate(given.text)
        )

    return routes


def _page(rows: pl.DataFrame, asked: parameters.Terms | parameters.Compare) -> pl.DataFrame:
    if asked.sort:
        by, falling = _column(rows, asked.sort.removeprefix("-")), asked.sort.startswith("-")
        rows = rows.sort(by, descending=falling, nulls_last=True, maintain_order=True)
    return rows[page_of(asked.limit, asked.offset)]


def _column(rows: pl.DataFrame, name: str) -> str:
    if name not in rows.columns:
        raise MoodexError(
            f"there is no column {name[:40]!r}: choose from {', '.join(rows.columns)}"
        )
    return name
