"""fit and evaluate sentences."""

from pathlib import Path
from typing import Annotated

import typer

from moodex.cli.groups import with_groups
from moodex.cli.output import FormatOption, OutOption, OverwriteOption, print_rows, say
from moodex.cli.overwrite import protect_output, protect_table
from moodex.cli.text_options import AllWordsOption, LexiconOptions, RatedOptions, RulesOption


@with_groups
def fit(
    lexicon: LexiconOptions,
    sentences: RatedOptions,
    *,
    out: Annotated[Path, typer.Option(help="The file to write, for score --fusion.")],
    fusion: Annotated[
        str, typer.Option(metavar="NAME", help="linear, weighted or max.")
    ] = "linear",
    ngrams: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="unigram, bigram, interpolation (default), backoff or weighted-interpolation.",
        ),
    ] = None,
    criterion: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Selects bigrams: p, m, nc, ts (default) or pnc."),
    ] = None,
    rejection: Annotated[
        float | None,
        typer.Option(metavar="SHARE", help="Of the bigrams. By default the one that fits best."),
    ] = None,
    all_words: AllWordsOption = False,
    overwrite: OverwriteOption = False,
) -> None:
    """Fit one of the 2013 paper's sentence models on rated sentences.

    Example: moodex fit lexicon.csv --input rated.csv --rating valence --out fusion.json
    """
    from moodex.affect import fit_fusion

    protect_output(out, "fusion", overwrite, lexicon.lexicon, sentences.input)
    rated = sentences.read()
    fitted = fit_fusion(
        lexicon.read(),
        rated,
        fusion,
        ngrams=ngrams,
        criterion=criterion,
        rejection=rejection,
        all_words=all_words,
        language=lexicon.lang,
    )
    fitted.save(out)
    for name, b in fitted.weights.items():
        say(
            f"{out}: {fitted.scheme} {fitted.ngrams}; {name} = {b.offset:.3f} "
            f"{b.unigrams:+.3f} words {b.bigrams:+.3f} bigrams"
        )


@with_groups
def evaluate_sentences(
    lexicon: LexiconOptions,
    sentences: RatedOptions,
    fusion: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Also test linear, weighted, max or a file from fit. Repeatable."
        ),
    ] = None,
    all_words: AllWordsOption = False,
    rules: RulesOption = None,
    format: FormatOption = None,
    out: OutOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Measure text scores against human ratings, with VADER beside them.

    Example: moodex evaluate sentences lexicon.csv --input rated.csv --rating valence
    """
    from moodex import affect

    protect_table(out, format, "evaluate sentences", overwrite, lexicon.lexicon, sentences.input)
    rated = sentences.read()
    results = affect.evaluate_sentences(
        lexicon.read(), rated, fusion or (), all_words=all_words, language=lexicon.lang, rules=rules
    )
    print_rows([results], format, out)
