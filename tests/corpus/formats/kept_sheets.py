"""Synthetic sheets as people keep them, each with the documents that it is known to hold."""

import csv
import io
import random
from collections.abc import Callable
from dataclasses import dataclass

SUBJECTS = ["The soup", "Our waiter", "The booking page", "Die Rechnung", "My table", "The bread", "Parking"]
VERDICTS = ["was cold", "took 40 minutes", "is too dear", 'was "fine"', "war zu spät", "could be better"]
ENDINGS = ["", ".", "!", ", sadly.", "; never again", " | twice", ",\nand nobody came.", ", is that usual?"]
REMARK = "I could not decide about this one, so we spoke of it on day {} and kept the first code it was given"
QUESTIONS = [
    *("Comment", "text", "Verbatim", "Q7", "q0002_TEXT", "Antwort", "What went wrong?", "Your story:"),
    *("Please explain your rating.", "Bitte begründen Sie Ihre Antwort.", "4. Anything else, or more?"),
    "Tell us in your own words about the last meal that you had with us, and leave nothing out",
]
LABEL_HEADINGS = ["label", "Labels", "Theme(s)", "Codes", "Category", "tags", "Topic(s)"]
LABELS = ["Food", "Price", "Staff", "Rooms (heat, light)", "Wait (bar; table)", "Opening hours"]
TITLES = [
    ["Survey 2026"],
    ["Guest feedback"],
    ["Answers of our guests, spring; not for print."],
    ["Coder:", "Ann"],
    ["Exported", "2026-03-01"],
    ["Responses:", "120"],
]
CODEBOOK = [["Code", "Description"], *([name, f"Use it for all that is said of {name}"] for name in LABELS)]

Filler = Callable[[random.Random, int], object]
OTHER_COLUMNS: list[tuple[list[str], Filler]] = [
    (["Timestamp", "Zeitstempel"], lambda r, n: f"2026/01/{n % 28 + 1} 9:{r.randint(10, 59)}:00 AM GMT+1"),
    (["Day", "When did you come?"], lambda r, n: f"{r.randint(1, 28)} March 2026"),
    (["Region", "Where do you live?"], lambda r, n: r.choice(["North", "South", "Far West"])),
    (["Stars", "2025", "1", "I would come again."], lambda r, n: r.randint(1, 5)),
    (["Spent", "2026", "2"], lambda r, n: r.choice(["12,50", "8,00", "", "21,90"])),
    (["Website"], lambda r, n: r.choice(["Website", ""])),
    (
        ["Name", "Who are you?"],
        lambda r, n: f"{r.choice(['Ash', 'Elm'])} {chr(65 + n % 26)}{'o' * (n // 26)}n",
    ),
    (["Email"], lambda r, n: f"guest.number.{n}@example.org"),
    (["How do you book?"], lambda r, n: ";".join(r.sample(["On the web", "By phone", "At the door"], 2))),
    (["The staff were kind."], lambda r, n: r.choice(["Neither agree nor disagree", "I fully agree"])),
]


@dataclass
class Sheet:
    rows: list[list]
    header_line: int  # Among the rows, from 1. 0 if there is none.
    texts: list[str]
    labels: list[tuple[str, ...] | None]


def answer(chance: random.Random, number: int) -> str:
    if chance.random() < 0.08:
        return chance.choice(["Nothing", "All good", "Too loud!"])
    return f"{chance.choice(SUBJECTS)} {chance.choice(VERDICTS)} on visit {number}{chance.choice(ENDINGS)}"


def label_columns(chance: random.Random, count: int) -> tuple[list[list], list]:
    """Columns with their headings, and each row's labels."""
    given = [tuple(chance.sample(LABELS, chance.choice([0, 1, 1, 2]))) for _ in range(count)]
    given[:3] = chance.sample([("Food", "Price"), ("Food",), ("Price",)], 3)
    style = chance.choice(["; ", ";", ", ", "|", "brackets", "python", "numbered"])
    if style == "numbered":
        padded = [[*labels, "NONE", "NONE"] for labels in given]
        return [[f"Code {n + 1}", *(row[n] for row in padded)] for n in range(2)], given
    written = {"brackets": lambda labels: f"[{', '.join(labels)}]", "python": lambda labels: str([*labels])}
    blank, meaning = chance.choice([("", None), ("", None), ("NA", None), ("-1", None), ("None", ())])
    cells = [written.get(style, style.join)(labels) if labels else blank for labels in given]
    return [[chance.choice(LABEL_HEADINGS), *cells]], [labels or meaning for labels in given]


def kept_sheet(chance: random.Random) -> Sheet:
    count = chance.choice([5, 8, 20, 70])
    has_header = chance.random() < 0.9
    texts = [answer(chance, number) for number in range(count)]
    columns, labels = [[chance.choice(QUESTIONS), *texts]], [None] * count
    if has_header and chance.random() < 0.5:
        more, labels = label_columns(chance, count)
        columns += more
    if has_header and chance.random() < 0.15:
        heading = "Remarks" if columns[0][0] == "Comment" else "comment"
        columns.append([heading, *(REMARK.format(n) if n % 4 == 1 else "" for n in range(count))])
    for headings, fill in chance.sample(OTHER_COLUMNS, chance.choice([0, 0, 1, 2, 4, 10])):
        cells = [chance.choice(headings), *(fill(chance, number) for number in range(count))]
        columns.insert(chance.choice([0, len(columns)]), cells)
    for number in range(chance.choice([0] * 9 + [40]) * has_header):
        columns.append([str(number + 3), *(chance.randint(1, 9) for _ in range(count))])
    if chance.random() < 0.5:
        prefix = chance.choice(["", "", "R-"])
        heading = chance.choice(["", "#", "No.", "ID", "Respondent", "Case"])
        columns.insert(0, [heading, *(f"{prefix}{n + 1}" if prefix else n + 1 for n in range(count))])
    header, *rows = map(list, zip(*columns, strict=True))
    for _ in range(chance.choice([0, 0, 1, 2])):
        rows.insert(chance.randint(0, len(rows)), [])
    if not has_header:
        return Sheet(rows, 0, texts, labels)
    above = chance.sample([t for t in TITLES if len(t) <= len(header)], chance.choice([0, 0, 1, 2]))
    above += [[]] * chance.randint(0, 1)
    return Sheet([*above, header, *rows], len(above) + 1, texts, labels)


def as_text_file(chance: random.Random, sheet: Sheet) -> bytes:
    """As a spreadsheet saves it, with every row at full width, or as a program or a person writes it."""
    width = max(map(len, sheet.rows)) * chance.randint(0, 1)
    text = io.StringIO()
    quoting = chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(text, delimiter=chance.choice(",,;\t"), quoting=quoting)
    writer.writerows([*row, *[""] * (width - len(row))] for row in sheet.rows)
    return text.getvalue().encode(chance.choice(["utf-8", "utf-8-sig"]))


def as_sheets(chance: random.Random, sheet: Sheet) -> dict[str, list[list]]:
    others = [
        (chance.choice(["Codebook", "Sheet2"]), CODEBOOK),
        ("Fixes", [["Text", "Label"], ["n.a.", "x"]]),
    ]
    sheets = [("Sheet1", sheet.rows), *chance.sample(others, chance.randint(0, 2))]
    return dict(chance.sample(sheets, len(sheets)))
