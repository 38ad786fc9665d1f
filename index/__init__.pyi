from .allowance import resources as resources
from .build import build_index as build_index
from .check import check_index as check_index
from .engine import Index as Index
from .tokens import tokenize as tokenize
from .word_lists import read_terms as read_terms
