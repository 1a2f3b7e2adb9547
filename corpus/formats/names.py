"""The column names that people and other programs use for each role, likeliest first."""

import re
from collections.abc import Iterable
from functools import lru_cache


def words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


ID = words("id doc_id docid document_id record_id text_id item_id uid uuid identifier")
ID_ENDINGS = words("id no nr number ref key pmid respondent participant")
TEXT = words("text document_text full_text")
PAPER_TITLE = words(
    "title primary_title title_primary article_title document_title titel titre título titolo"
)
TITLE = PAPER_TITLE + words("headline subject")
ABSTRACT = words("abstract abstract_note zusammenfassung résumé resumen resumo riassunto samenvatting")
BODY = ABSTRACT + words(
    "body content contents document message review review_text sentence tweet "
    "utterance comment comment_text description response answer feedback summary question query"
)
LABELS = words("gainsay_labels labels label")
SCREENING = words(
    "asreview_label included final_included label_included included_label included_final "
    "included_flag include"
)
GROUPS = words(
    "category categories class classes topic topics tag tags code codes intent intents sentiment theme "
    "themes emotion emotions target classification decision"
)
SUGGESTIONS = words(
    "suggestions suggestion suggested_labels suggested_label predictions prediction predicted "
    "predicted_labels predicted_label pred llm_labels llm_label model_labels model_label"
)
CONFIDENCE = words("confidence conf certainty probability proba prob score scores")
MEANING = words("definition description meaning explanation")
ANNOTATOR = words("annotator annotator_id annotated_by coder coder_id rater rater_id labeller labeler")
PLURALS = words("labels categories classes topics tags codes intents themes emotions")
NOT_TEXT = words("split source url link doi date created_at updated_at notes note authors references")
# "label_source" and "gpt4_reasoning" say something about labels, and hold none.
ABOUT_LABELS = CONFIDENCE + words(
    "id ids at source date time by count notes note reason reasoning rationale explanation justification "
    "summary version prompt tokens cost latency error correct agrees agent"
)
# Label Studio's own columns.
BOOKKEEPING = words("annotation_id annotator created_at updated_at lead_time agreement history")
KNOWN = frozenset(ID + TEXT + TITLE + BODY + LABELS + SCREENING + GROUPS + SUGGESTIONS + ANNOTATOR)

# These match plain names.
UNNAMED = re.compile(r"(column|unnamed)_\d+")
NUMBERED = re.compile(r"(label|tag|code|category|topic|class|theme)s?_?\d+")
MODEL = re.compile(
    r"(chat)?gpt.*|(claude|gemini|gemma|llama|mi[sx]tral|qwen|deepseek|grok|flan|haiku|sonnet|openai|llm)\d*"
    r"|bert|roberta|deberta|distilbert|setfit|svm|xgboost|vader|zeroshot|anthropic|cohere|phi\d"
)
PREDICTED = re.compile(r"preds?|predicted|predictions?|suggested")
# A "model" or a "machine" may be a product, so these name a model only beside a word for labels or a version.
MACHINE = re.compile(
    r"(model|machine|ai|ml|auto|automatic|classifier|judge|grader|shot|pseudo|weak|silver)\d*|o\d"
)

# These match names as they are written.
REPEAT = re.compile(r" \(\d+\)$|\.\d+$")  # What `headers` and pandas add to a heading that comes again.
SCORED = re.compile(r"^(pred|predicted|prob|proba|probability)[ _.:-]+", re.IGNORECASE)
LABEL_AFFIX = re.compile(r"^labels?[ _.:/-]+|[ _.-]+labels?$", re.IGNORECASE)


@lru_cache(maxsize=2**14)
def plain(column: str) -> str:
    """The name without its case, spacing and punctuation: “Doc ID ” is doc_id, and “Theme(s)” themes."""
    plural = re.sub(r"(?:y(?=\(i))?\((i?e?s)\)", r"\1", column.casefold())
    return re.sub(r"[\W_]+", "_", plural).strip("_")


def parts(column: str) -> list[str]:
    """The words of a name, however they are joined: “gpt4Label” has two."""
    return plain(re.sub(r"(?<=[a-z\d])(?=[A-Z][a-z]|ID)", "_", REPEAT.sub("", column))).split("_")


def matching(columns: Iterable[str], names: Iterable[str]) -> list[str]:
    """The columns that go by one of these names, in the order of the names."""
    by_name: dict[str, list[str]] = {}
    for column in columns:
        by_name.setdefault(plain(column), []).append(column)
    return [column for name in names for column in by_name.get(name, ())]


def first(columns: Iterable[str], names: Iterable[str]) -> str:
    return next(iter(matching(columns, names)), "")


def without_label(column: str) -> str:
    """The group or label that a column stands for: “label_topic” and “Topic label” are both a topic."""
    return LABEL_AFFIX.sub("", column).strip() or column


def stem(column: str) -> tuple[str, ...]:
    """What “gpt4_label” and “GPT4 confidence” share. Empty for a bare “label” or “confidence score”."""
    return tuple(p for p in parts(column) if p not in LABELS + CONFIDENCE and not PREDICTED.fullmatch(p))


def is_like_id(column: str) -> bool:
    return parts(column)[-1] in ID_ENDINGS or column.endswith("#")


def is_models(column: str) -> bool:
    found = parts(column)
    is_answer = any(
        part in (*LABELS, *GROUPS, "output", "verdict") or re.match(r"v\d", part) for part in found
    )
    kinds = (MODEL, PREDICTED, MACHINE) if is_answer else (MODEL, PREDICTED)
    is_named = plain(column) in SUGGESTIONS or any(kind.fullmatch(p) for p in found for kind in kinds)
    return is_named and not any(part in ABOUT_LABELS for part in found)
