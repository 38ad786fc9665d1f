from .demo import run_demo as run_demo
from .evaluation import evaluate_words as evaluate_words
from .lexicon import Lexicon as Lexicon
from .lexicon import build_lexicon as build_lexicon
from .norms import Ratings as Ratings
from .norms import read_lexicon as read_lexicon
from .norms import read_norms as read_norms
from .scoring import Scorer as Scorer
