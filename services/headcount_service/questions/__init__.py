"""What can be asked of an index. Each question has a module, and its route follows from it."""

from headcount_service.questions.collocates import CollocatesQuestion
from headcount_service.questions.compare import CompareQuestion
from headcount_service.questions.counts import CountsQuestion
from headcount_service.questions.examples import ExamplesQuestion
from headcount_service.questions.keywords import KeywordsQuestion
from headcount_service.questions.overlap import OverlapQuestion
from headcount_service.questions.pairs import PairsQuestion
from headcount_service.questions.question import Question
from headcount_service.questions.scores import ScoresQuestion
from headcount_service.questions.sketch import SketchQuestion
from headcount_service.questions.tokenize import TokenizeQuestion
from headcount_service.questions.top import TopQuestion
from headcount_service.questions.variants import VariantsQuestion
from headcount_service.questions.warming import Blanks, warm_looking_up, warm_searching

QUESTIONS: dict[str, type[Question]] = {
    "counts": CountsQuestion,
    "top": TopQuestion,
    "variants": VariantsQuestion,
    "collocates": CollocatesQuestion,
    "sketch": SketchQuestion,
    "examples": ExamplesQuestion,
    "overlap": OverlapQuestion,
    "scores": ScoresQuestion,
    "compare": CompareQuestion,
    "keywords": KeywordsQuestion,
    "pairs": PairsQuestion,
    "tokenize": TokenizeQuestion,
}


def warm_up() -> None:
    """Compile or load the kernels ahead of the first request, by running each on nothing."""
    blanks = Blanks()
    warm_looking_up(blanks)
    warm_searching(blanks)
    for question in QUESTIONS.values():
        question.warm(blanks)
