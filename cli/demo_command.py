"""demo: a tour of the pipeline's results."""

import shlex
import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

from moodex.cli.output import table_lines
from moodex.cli.overwrite import LEXICON_KIND, protect_output
from moodex.cli.progress import progress_bar

_HARVEST = "harvest"
_HARVESTED = ["liberty", "civil rights", "telegraph", "famine", "blog"]

_NEXT = """\
These speeches are a small, narrow corpus, and the embedded norms rate valence only. Tens of
millions of words and norms such as Warriner's give far better ratings, and arousal and dominance.

Try this index and lexicon:
  {moodex} serve {index} --lexicon {lexicon} --open
  {moodex} count {index} 'liberty NEAR/3 justice'
  {moodex} score {lexicon} 'what a lovely day'

With your own data:
  {moodex} norms
  {moodex} harvest words.txt --source local big-corpus/ --out my-harvest
  {moodex} index my-harvest/ my-texts/ --out my-index
  {moodex} lexicon my-index --norms my-norms.csv --out lexicon.csv
  {moodex} evaluate words my-index --norms my-norms.csv
  {moodex} score lexicon.csv --input answers.csv --column answer --out scores.csv"""


def demo(
    out: Annotated[Path, typer.Option(help="Gets index/, lexicon.csv and harvest/.")] = Path(
        "moodex-demo"
    ),
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace lexicon.csv even if it was changed.")
    ] = False,
) -> None:
    """Run everything on the embedded corpus and norms, offline.

    Example: moodex demo --out moodex-demo
    """
    import polars as pl

    from moodex.affect.demo import INDEX, LEXICON, run_demo
    from moodex.harvest import Local, harvest

    protect_output(out / LEXICON, LEXICON_KIND, overwrite)
    with progress_bar("Indexing speeches and learning ratings") as progress:
        result = run_demo(out, progress)
        coverage = harvest(_HARVESTED, out / _HARVEST, Local(out / INDEX), per_word=50)
    snippets = pl.read_ndjson((out / _HARVEST / "snippets-00000.jsonl").read_bytes())
    shortest = snippets.sort(pl.col("contents").str.len_chars()).unique("query", keep="first")
    harvested = coverage.table.drop("reason").join(
        shortest.select(word="query", shortest="contents"), "word", "left", maintain_order="left"
    )
    size = result.index
    print(
        f"Indexed {size.documents} State of the Union addresses ({size.sentences:,} sentences, "
        f"{size.tokens:,} words),\nand learnt valence from the human ratings that come with VADER."
    )
    for title, table in (
        ("Exact counts of sentences", result.counts),
        ("Many pairs at once, from the token column", result.matrix),
        ("A local harvest of up to 50 snippets a word", harvested),
        ("Words that are not in the norms, rated from -1 to 1", result.words),
        ("Scored sentences", result.sentences),
        ("Accuracy on held-out human ratings (10-fold cross-validation)", result.accuracy),
    ):
        print(f"\n{title}", *table_lines([table]), sep="\n  ")
    on_path = shutil.which("moodex")
    paths = {"index": out / INDEX, "lexicon": out / LEXICON}
    names = {key: shlex.quote(str(path)) for key, path in paths.items()}
    print("\n" + _NEXT.format(moodex="moodex" if on_path else sys.argv[0], **names))
