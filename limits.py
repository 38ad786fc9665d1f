"""Every limit on input, in one place. docs/formats.md lists them for users."""

DOCUMENT_CHARS = 1_000_000
"""A longer document is cut into several, so that a shard's size stays bounded."""

LINE_CHARS = 64_000_000
"""One line of a JSONL file, a table or a list, and one cell of a table."""

QUERY_CHARS = 100_000

QUERY_TOKENS = 5_000
"""Tokens in one query: room for a whole word list joined by OR."""

QUERY_DEPTH = 50
"""Parentheses and NOTs inside one another."""

WILDCARD_WORDS = 250_000
"""Distinct words that the wildcards of one query stand for, added up."""

WILDCARD_OCCURRENCES = 100_000_000
"""Occurrences of those words, added up, unless the corpus has more tokens. Each takes 8 bytes."""

NGRAM_TOKENS = 10

TERM_TOKENS = 256
"""Tokens in one term of a list, of norms or of a lexicon."""

DISTANCE = 1_000_000
"""The k of NEAR/k and AT/k. No sentence is longer."""

MATRIX_CELLS = 1_000_000_000
"""Rows times columns of one matrix: 4 GB of counts."""

SUB_CORPUS_CACHE_BYTES = 1_000_000_000
"""Cached statistics of the sub-corpora of one index. The least recently used are evicted."""

MIN_RATED_TERMS = 20
"""Rated terms that must occur in the corpus before a dimension is fitted."""

SEEDS = 5_000
"""Seed words of the paper's model."""

SWEEP_SETTINGS = 1_000
"""Combinations in one sweep."""

EXPLAINED_TERMS = 1_000

RULE_TERMS = 100_000
"""Terms in one list of a language's rules, once the alternatives are spelt out."""

TEXT_TERMS = 1_000_000
"""Distinct words and bigrams of the texts that a lexicon is made for."""

TRAINING_TEXTS = 200_000
"""Labelled or rated texts, which are held in memory with their features."""

MIN_DOMAIN_SENTENCES, MIN_DOMAIN_WORDS = 20, 150
"""Different sentences, and words, in the texts that a lexicon is adapted to."""

DOMAIN_CHARS = 300_000_000
"""Those texts are held in memory."""

LABELS = 100
"""Distinct labels of a classifier."""

SHEET_ROWS, SHEET_COLUMNS, SHEET_CELL_CHARS = 1_048_576, 16_384, 32_767
"""Of an xlsx sheet. They are Excel's own."""

HARVEST_WORDS = 5_000_000
"""Words in a harvest's vocabulary."""

PER_WORD = 100_000
"""Snippets for one word."""

SNIPPET_CHARS = 2_000
"""A snippet, its title or its address. A harvest repeats a sentence for each of its words."""

REPLY_BYTES = 16_000_000
"""One reply of a search service, inflated."""

RETRY_AFTER_SECONDS = 1_800
"""A service that asks for a longer pause stops the harvest."""

NORMS_BYTES, NORMS_SECONDS = 50_000_000, 600
"""A download of published norms, and the table unpacked from it. The largest has 4 MB."""

REQUEST_HEAD_BYTES, REQUEST_BODY_BYTES = 64_000, 1_000_000
"""Of a request to the explorer: its address with its headers, and its body."""

REQUEST_HEAD_SECONDS, REQUEST_SECONDS = 5, 30
"""To send a request's head, and by default to get its answer."""

REQUEST_HITS = 10_000
"""Hits in one page of the explorer's concordance, and queries or texts in one request."""

CONNECTIONS = 500

TOKEN_CHARS = 16
"""The least for the explorer's token, since nothing slows a guesser down."""
