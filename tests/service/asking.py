"""An index that is asked its questions in this process, with no server between."""

from headcount_service.questions import QUESTIONS
from headcount_service.questions.index import Index as OpenIndex
from headcount_service.work import Work


class Index(OpenIndex):
    def ask(self, route, *others, work=None, **fields):
        """The fields are not validated, so arrays and NumPy's numbers may stand in them."""
        return QUESTIONS[route].model_construct(**fields).ask(self, *others, work or Work())

    def counts(self, queries, **fields):
        return self.ask("counts", queries=queries, **fields)

    def top(self, queries, k, **fields):
        return self.ask("top", queries=queries, k=k, **fields)

    def variants(self, queries, k, **fields):
        return self.ask("variants", queries=queries, k=k, **fields)

    def collocates(self, queries, k, **fields):
        return self.ask("collocates", queries=queries, k=k, **fields)

    def examples(self, queries, k, **fields):
        return self.ask("examples", queries=queries, k=k, **fields)

    def overlaps(self, documents, n, **fields):
        return self.ask("overlap", sentences=documents, n=n, **fields)

    def keywords(self, other, k, **fields):
        fields.setdefault("reference", None if other is self else "other")
        return self.ask("keywords", other, k=k, **fields)

    def pairs(self, words, first, second, **fields):
        return self.ask("pairs", words=words, first=first, second=second, **fields)


def tokens_of(answer):
    return answer.values["tokens"].tolist() if "tokens" in answer.values else None
