"""From a request's bytes to its reply's. This runs in a worker, never on the event loop."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import orjson

from headcount_client import ClientError, QueryError
from headcount_common.corpora import CorpusSettings
from headcount_common.corpora.opening import Opening
from headcount_common.errors import HeadcountError, InputError
from headcount_common.files.passages import Passage
from headcount_common.serving.bodies import Answer, check_reply_size, load_json, validate
from headcount_common.serving.jobs import Answerer, Cancellation
from headcount_common.serving.problems import Problem
from headcount_common.serving.settings import Limits
from headcount_common.text.languages import ENGLISH, looks_foreign
from headcount_common.text.layout import with_line_feeds
from headcount_parser.formats.batches import in_batches
from headcount_parser.formats.conllu import Sentence
from headcount_parser.formats.corpus import is_meant_as_conllu
from headcount_parser.formats.raw_text import CONLLU_ROW, RawText
from headcount_parser.formats.sentence_lists import Sentences
from headcount_parser.http.models import ParseRequest
from headcount_parser.parsing.dependencies import Parser
from headcount_parser.parsing.explanation import explain
from headcount_parser.parsing.phrases import PhraseParser

log = logging.getLogger(__name__)

CONLLU = "text/plain; charset=utf-8"
# Text is measured before it is split, which takes longer than refusing it should.
CHARACTERS_A_WORD = 20


@dataclass
class ParseAnswerer(Answerer):
    parser: Parser
    phrases: PhraseParser
    limits: Limits

    @property
    def index(self) -> dict[str, str] | None:
        if not self.parser.client:
            return None
        served = self.parser.client.info()
        return {"name": served.name, "fingerprint": served.fingerprint}

    def warm_up(self) -> None:
        words = ["They", "are", "raising", "money", "from", "banks", "."]
        try:
            explain(self.parser, Sentence.of(words, [("X", "X")] * len(words)))
            self.phrases.parse(words)
        except ClientError as error:
            raise HeadcountError(str(error)) from None

    def answer(self, job: None, body: bytes, cancellation: Cancellation) -> Answer:
        request = validate(ParseRequest, load_json(body, self.limits))
        try:
            given = self._sentences(request)
            sentences = self._within_limit(request, given)
        except HeadcountError as error:
            raise Problem("bad_field", str(error)) from None
        try:
            parsed = list(self._parse(request, sentences, cancellation))
        except (InputError, QueryError) as error:
            raise Problem("bad_query", str(error)) from None
        except ClientError as error:
            log.error("the counts failed: %s", error)
            raise Problem(
                "unavailable", "the count service does not answer for the model"
            ) from None
        if request.format == "conllu":
            for number, sentence in enumerate(sentences, 1):
                sentence.set_comment("sent_id", str(number))
                sentence.write_text()
            media_type, reply = CONLLU, sentences.conllu(offsets=request.offsets).encode()
        else:
            lines = given.layout if isinstance(given, RawText) else None
            document: dict[str, Any] = {"sentences": parsed, "lines": lines, "index": self.index}
            document["html_decoded"] = isinstance(given, RawText) and bool(given.document.edits)
            is_english = request.language == ENGLISH
            document["looks_foreign"] = is_english and looks_foreign(request.text or "")
            media_type = "application/json"
            reply = orjson.dumps(document, option=orjson.OPT_SERIALIZE_NUMPY)
        check_reply_size(len(reply), self.limits.max_reply_bytes)
        return Answer(media_type, reply, {"items": sum(len(s.words) for s in sentences)})

    def _sentences(self, request: ParseRequest) -> Iterable[Sentence]:
        settings = CorpusSettings.checked(lines=request.lines, language=request.language)
        needs_tags = self.parser.model.needs_tags
        if (request.text is None) == (request.tokens is None):
            raise Problem("bad_field", "give either `text` or `tokens`")
        if needs_tags and (request.tokens is None or request.tags is None):
            raise Problem("bad_field", "this model has no tagger; give `tokens` and `tags`")
        if request.format == "conllu" and (request.explain or request.phrases):
            raise Problem("bad_field", "CoNLL-U has no place for `explain` or `phrases`")
        if request.tokens is None:
            text, most = request.text or "", CHARACTERS_A_WORD * self.limits.max_words
            if len(text) > most:
                raise Problem("too_large", f"the text has over {most:,} characters (max_words)")
            if request.pasted:
                _refuse_conllu(text)
            return RawText(text, settings, decodes_html=request.pasted)
        if request.offsets:
            raise Problem("bad_field", "`offsets` count the characters of a `text`; give one")
        if sum(map(len, request.tokens)) > self.limits.max_words:
            raise _too_many(self.limits.max_words, "max_words")
        if request.tags is None:
            return map(Sentence.of, request.tokens)
        if [*map(len, request.tags)] != [*map(len, request.tokens)]:
            raise Problem("bad_field", "`tags` must have one tag for each of the `tokens`")
        return map(Sentence.of, request.tokens, request.tags)

    def _within_limit(self, request: ParseRequest, sentences: Iterable[Sentence]) -> Sentences:
        limit = "max_words_in_detail" if request.explain or request.phrases else "max_words"
        kept, room = Sentences(), getattr(self.limits, limit)
        for sentence in sentences:
            if (room := room - len(sentence.words)) < 0:
                raise _too_many(getattr(self.limits, limit), limit)
            kept.append(sentence)
        return kept

    def _parse(
        self, request: ParseRequest, sentences: list[Sentence], cancellation: Cancellation
    ) -> Iterator[dict[str, Any]]:
        for batch in in_batches(sentences, lambda sentence: len(sentence.words)):
            for sentence in batch if request.explain else self.parser.parse(batch):
                if cancellation.cancelled:
                    raise Problem("gone", "the client left")
                details: dict[str, Any] = {}
                if request.explain:
                    details["explanations"] = [e.as_dict() for e in explain(self.parser, sentence)]
                if request.phrases:
                    details["tree"] = self.phrases.parse(sentence.forms).brackets()
                yield sentence.as_dict() | details


def _refuse_conllu(text: str) -> None:
    """Even where copying has turned its tabs into spaces."""
    opening = Passage("text", 1, with_line_feeds(text) + "\n")
    if CONLLU_ROW.search(text) or (text.strip() and is_meant_as_conllu(Opening.of(opening, ""))):
        raise Problem(
            "bad_field",
            "this is CoNLL-U. Paste its sentences as plain text, "
            "or parse the file with the command “headcount parse”",
        )


def _too_many(most: int, limit: str) -> Problem:
    return Problem("too_large", f"this request may have {most:,} words at most ({limit})")
