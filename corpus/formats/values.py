"""One cell's value as text, labels or metadata that a database can hold."""

import ast
import datetime
import json
import math
import re
import unicodedata
from typing import Any

from corpus.formats import limits
from corpus.formats.records import Cells, Chosen, RowError, Suggestions

SURROGATE = re.compile("[\ud800-\udfff]")
YES = ("1", "true", "yes", "y", "x", "✓", "✔", "wahr", "vrai", "verdadero", "ja", "oui")
NO = ("0", "false", "no", "n", "falsch", "faux", "falso", "nein", "non")
FLAGS = dict.fromkeys(YES, True) | dict.fromkeys(NO, False)
ZERO_FRACTION = re.compile(r"(?<=\d)([.,]0*)?(e[+-]?0+)?$")
# How spreadsheets, R, pandas and databases write an empty cell.
MISSING = frozenset(("", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<NA>", "\\N", "-"))
SHEET_ERRORS = frozenset(("#REF!", "#NAME?", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!"))
# A list that is neither JSON nor Python's: “[a, b]”, PostgreSQL's “{a,b}”, a tuple, or R's “c("a", "b")”.
BRACKETED = re.compile(r"""\[([^\[\]]*)\]|\{([^{}:]*)\}|c?\((["'].*)\)""")
ASIDE = r"[(（](?:[^()（）]|\([^()]*\))*[)）]|\[[^\[\]]*\]"
QUOTED = r'^\s*"([^"]*)"\s*$'  # As Google Sheets writes a choice that holds a comma.
NESTED = (dict, list, tuple)
TOO_DEEP = f"It is nested deeper than the limit of {limits.NESTING} levels."


def storable(text: str) -> str:
    """Drops NUL and replaces lone surrogates, which databases refuse."""
    text = text.replace("\0", "")
    return text if text.isascii() else SURROGATE.sub("\ufffd", text)


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list | dict):
        return json.dumps(as_metadata(value), ensure_ascii=False)
    if is_empty(value):
        return ""
    return str(value if isinstance(value, float) else as_metadata(value))


def readable(value: Any) -> str:
    """For a page: a list as its items, which may have commas of their own, as names do."""
    return "; ".join(map(as_text, value)) if isinstance(value, list) else as_text(value)


def one_line(value: Any) -> str:
    return " ".join(as_text(value).split())


def shallow(value: Any, levels: int = limits.NESTING) -> Any:
    """The value, once it is known to be safe to walk by recursion."""
    if not levels:
        raise RowError(TOO_DEEP)
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, NESTED) else ():
        if isinstance(item, NESTED):
            shallow(item, levels - 1)
    return value


def as_metadata(value: Any) -> Any:
    """The value in JSON's own types."""
    if isinstance(value, str):
        return storable(value)
    if value is None or isinstance(value, int):
        return value if abs(value or 0) < 2**63 else str(value)
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, dict):
        return {as_text(key): as_metadata(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_metadata(item) for item in value]
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return storable(value.decode(errors="replace") if isinstance(value, bytes) else str(value))


def is_empty(value: Any) -> bool:
    if isinstance(value, str):
        return not value or value.isspace()
    return value is None or value != value


def is_missing(value: Any) -> bool:
    """Whether a cell that should hold labels or a number holds nothing."""
    return value.strip() in MISSING if isinstance(value, str) else is_empty(value)


def as_flag(value: Any) -> bool | None:
    """None when the value is no kind of yes or no."""
    text = str(value)
    return FLAGS[text] if text in FLAGS else FLAGS.get(ZERO_FRACTION.sub("", folded(text[:20].strip())))


def folded(name: str) -> str:
    """What the ways of typing one word have in common."""
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")


def as_marks(value: Any) -> list[bool | None]:
    """Empty unless the value is a list of 0s and 1s."""
    marks = [*map(as_flag, re.findall(r"[^\s,\[\]]+", str(value)))]
    return marks if str(value).startswith("[") and None not in marks else []


def probability_or_none(value: Any) -> float | None:
    try:
        text = folded(value).strip().replace(",", ".") if isinstance(value, str) else ""
        number = float(text[:-1]) / 100 if text.endswith("%") else float(text or value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if 0 <= number <= 1 else None


def as_probability(value: Any) -> float:
    if (number := probability_or_none(value)) is None:
        raise RowError(f"{quoted(value)} is not a probability from 0 to 1.")
    return number


def label_name(value: Any) -> str:
    if isinstance(value, list | dict):
        raise RowError(f"{quoted(value)} is not the name of a label.")
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    name = unicodedata.normalize("NFC", one_line(value))
    limits.check(len(name), limits.LABEL_CHARACTERS, "A label", of_row=True)
    return name


def split(cell: str, separator: str) -> list[str]:
    """A separator in brackets or quotes is part of a name: “Rooms (heat, light)”."""
    if listing := BRACKETED.fullmatch(cell.strip()):
        cell, separator = listing[listing.lastindex or 0], f"{separator},"
    piece = rf"{ASIDE}|[^{re.escape(separator)}\n]"
    parts = re.findall(rf'(?: *"[^"]*"|{piece})(?:{piece})*', cell)
    return [part.strip(" \"'") if listing else re.sub(QUOTED, r"\1", part).strip() for part in parts]


def as_labels(value: Any, separator: str) -> Suggestions | None:
    """Names, or names with probabilities. None when the cell is empty."""
    if is_missing(value := structure_in(value)):
        return None
    if isinstance(value, Chosen):
        return Chosen({label_name(name): confidence for name, confidence in value.items()})
    if isinstance(value, str):
        value = split(value, separator) if separator else [value]
    elif isinstance(value, dict):
        if value == {"choices": None}:
            return None
        if not isinstance(chosen := value.get("choices", value.get("taxonomy")), list):
            return labels_by_key(value)
        value = [value] if "taxonomy" in value else chosen
    elif not isinstance(value, list | tuple):
        value = [value]
    if value and all(isinstance(item, dict) and {"label", "score"} <= item.keys() for item in value):
        return {label_name(item["label"]): as_probability(item["score"]) for item in value}
    return tuple(dict.fromkeys(name for item in value for name in names_in(item) if name))


def labels_by_key(mapping: dict[Any, Any]) -> Suggestions:
    """Each label's probability, or each group's labels."""
    answers = [answer for answer in mapping.values() if answer is not None]
    if answers and all(isinstance(a, list) or (isinstance(a, str) and a[:1].isalpha()) for a in answers):
        chosen = ((group, name) for group, answer in mapping.items() for name in as_labels(answer, "") or ())
        return tuple(label_name(f"{label_name(group)}/{name}") for group, name in chosen)
    return {label_name(name): as_probability(chance) for name, chance in mapping.items()}


def names_in(item: Any) -> list[str]:
    """Label Studio's Taxonomy gives a path from the root for each label."""
    if isinstance(item, dict) and isinstance(paths := item.get("taxonomy"), list):
        return ["/".join(map(label_name, path if isinstance(path, list) else [path])) for path in paths]
    return [label_name(item)]


def as_object(value: Any) -> Cells:
    if not isinstance(value, dict):
        raise RowError("It is not a JSON object.")
    return value


def by_source(column: str, value: Any) -> Cells:
    """The answers in a cell of suggestions, by the name of their source."""
    if column != "sources" or is_missing(value):
        return {column[: limits.SOURCE_CHARACTERS]: value}
    if not isinstance(value := structure_in(value), dict):
        raise RowError(f"{quoted(column)} must give each model’s answer under its name.")
    return {
        label_name(name)[: limits.SOURCE_CHARACTERS] or "suggestions": said for name, said in value.items()
    }


def structure_in(cell: Any) -> Any:
    """A list or mapping written into a cell as JSON, or by pandas as Python. Else the cell itself."""
    if not isinstance(cell, str) or not cell.lstrip().startswith(("[", "{")):
        return cell
    try:
        value = json.loads(cell)
    except RecursionError:
        raise RowError(TOO_DEEP) from None
    except ValueError:
        try:
            # NumPy prints an array without commas, which Python would read as one joined string.
            value = ast.literal_eval(re.sub(r"'\s+'", "', '", cell.strip()))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return cell
    return sorted(value, key=str) if isinstance(value, set) else shallow(value)


def quoted(value: Any) -> str:
    """A user's value, short enough for a message."""
    text = " ".join(as_text(value)[:200].split())
    return f"“{text[:60]}…”" if len(text) > 60 else f"“{text}”"


def listed(columns: tuple[str, ...]) -> str:
    return ", ".join(map(quoted, columns[:20])) + (" …" if len(columns) > 20 else "")
