"""The timings as tables in Markdown."""

from collections.abc import Callable

from benchmarks.speed.timing import Timing

INTRODUCTION = """\
# Every feature, timed

The two corpora are synthetic, with 100 labels, texts of about 1 kB, and a tenth of the documents labelled.
Embeddings are off, and times are CPU time.
A time under half a second is the median of three, except for jobs and commands. Memory and queries are given
for the small corpus, then for the large one."""

NOTES = {
    "Jobs": "The shards of a step are added up, the simulated annotator is asked for 100 reviews, and a\n"
    "mock LLM about 20 documents. Memory is that of the process, which runs all the jobs.",
    "Pages": "Timed inside the server's process, with each request's changes rolled back: so without the\n"
    "network, and without the wait for the disk. Memory is what the request allocates. A page with a form\n"
    "is timed as it is shown; saving it does the work of an API call. `~` stands for `/projects/ID`.",
    "API calls": "Under `/api/v1`, and timed like the pages.",
    "Screening": "The jobs, pages and calls of a screening project with 100 reviews, timed like the others.",
    "Commands": "From start to exit, with the memory of the whole process. `serve` is timed with the peers.",
    "Library": "Memory is what the call allocates. After `record`, nothing worked out earlier can be reused.",
}


def section(heading: str, sizes: list[int], small: dict[str, Timing], large: dict[str, Timing]) -> str:
    has_queries = any(timing.queries is not None for timing in large.values())
    columns = [*(f"ms at {size:,}" for size in sizes), "Growth", "Peak MB", *["Queries"] * has_queries]
    lines = [f"| | {' | '.join(columns)} |", f"|---|{'--:|' * len(columns)}"]
    for name in large | small:
        cells = row(small.get(name), large.get(name))[: len(columns)]
        lines.append(f"| {name} | {' | '.join(cells)} |")
    return f"\n## {heading}\n\n{NOTES[heading]}\n\n" + "\n".join(lines)


def row(small: Timing | None, large: Timing | None) -> list[str]:
    """Some jobs arise only in a large project."""

    def both(write: Callable[[Timing], str]) -> list[str]:
        return [write(timing) if timing else "–" for timing in (small, large)]

    return [
        *both(lambda timing: f"{timing.seconds * 1000:,.1f}"),
        f"{large.seconds / small.seconds:.1f}×" if small and large else "–",
        " / ".join(both(lambda timing: f"{timing.megabytes:,.1f}")),
        " / ".join(both(lambda timing: f"{timing.queries or 0:,}")),
    ]
