"""What each request of the API takes. Any other parameter is refused, so a typo is no default."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from moodex import limits
from moodex.cli.query_commands import Association, Order
from moodex.cli.selection import Scope

_Query = Annotated[str, Field(description="A query, such as good NEAR/5 bad.")]
_Lexicon = Annotated[str | None, Field(description="A name from /api/info; by default the first.")]
_Scope = Annotated[Scope, Field(description="What one hit is.")]
_Rows = Annotated[int, Field(ge=0, le=10**9, description="The most rows to give. 0 gives all.")]
_Offset = Annotated[int, Field(ge=0, le=10**15, description="How many to skip.")]


class Nothing(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Parameters(Nothing):
    format: Literal["json", "csv"] = Field("json", description="CSV holds the rows alone.")


class _OfCorpus(Parameters):
    where: list[str] = Field(
        [], max_length=20, description="A sub-corpus: year>=1990, or a query. Repeatable."
    )


class Count(_OfCorpus):
    q: list[str] = Field(max_length=limits.REQUEST_HITS, description="A query. Repeatable.")
    scope: _Scope = Scope.sentence


class Search(_OfCorpus):
    q: _Query
    scope: _Scope = Scope.sentence
    order: Order = Field(Order.corpus, description="Of the hits.")
    seed: int = Field(0, ge=0, le=2**63, description="Draws the random order.")
    limit: int = Field(20, ge=1, le=limits.REQUEST_HITS, description="The most hits to give.")
    offset: _Offset = 0


class Collocates(_OfCorpus):
    q: _Query
    window: int = Field(5, description="Words on each side of a match.")
    left: int | None = Field(None, description="Words before it, if not the window.")
    right: int | None = Field(None, description="Words after it, if not the window.")
    metric: Association = Field(Association.logdice, description="Sort by this.")
    min_count: int | None = Field(
        None, ge=1, le=10**9, description="In the windows. By default 1, or 5 for pmi."
    )
    limit: _Rows = 20


class OfTerm(Parameters):
    term: str = Field(min_length=1, description="A word or phrase.")


class Similar(OfTerm):
    min_count: int = Field(1, ge=1, le=10**9, description="Of a neighbour's hits.")
    limit: _Rows = 20


class Explain(OfTerm):
    top: int = Field(5, ge=0, le=1000, description="Rated words to give in each direction.")
    examples: int = Field(3, ge=0, le=1000, description="Sentences to give.")


class _Listing(Parameters):
    like: list[str] = Field(
        [], max_length=1000, description="Only this term, or those like happ*. Repeatable."
    )
    sort: str | None = Field(None, description="A column. With - before it, the largest first.")
    limit: _Rows = 20
    offset: _Offset = 0


class Terms(_Listing):
    lexicon: _Lexicon = None
    filter: list[str] = Field(
        [], max_length=20, description="valence>0.5, hits>=100 and the like. Repeatable."
    )
    column: list[str] = Field([], description="Give only these columns. Repeatable.")


class Compare(_Listing):
    first: _Lexicon = None
    second: str | None = Field(
        None, description="Without it, an adapted first lexicon is set against its general ratings."
    )
    dimension: str | None = Field(None, description="By default the first that both rate.")
    min_hits: int = Field(0, ge=0, le=10**15, description="Leave out rarer terms.")


class _Body(Nothing):
    lexicon: _Lexicon = None


class Texts(_Body):
    texts: list[str | None] = Field(max_length=limits.REQUEST_HITS, description="Each gets a row.")


class Text(_Body):
    text: str = Field(description="One text, of any number of sentences.")
