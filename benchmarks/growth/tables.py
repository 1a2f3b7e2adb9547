"""The timings as tables in Markdown."""

from collections.abc import Callable

from benchmarks.growth.timing import Timing

INTRODUCTION = """\
The corpora are synthetic, with 100 labels, texts of about 1 kB, and a tenth of the documents labelled.
Embeddings are off, and times are CPU time. A time under half a second is a median, except for jobs and
commands. Memory and queries are given for each size. A dash is for what did not arise, or was refused."""

NOTES = {
    "Jobs": "The shards of a step are added up, the simulated annotator is asked for 100 reviews, and a\n"
    "mock LLM about 20 documents. Memory is that of the process, which runs all the jobs.",
    "Pages": "Timed inside the server's process, with each request's changes rolled back: so without the\n"
    "network, and without the wait for the disk. Memory is what the request allocates. `~` stands for\n"
    "`/projects/ID`.",
    "API calls": "Under `/api/v1`, and timed like the pages.",
    "Screening": "The jobs, pages and calls of a screening project with 100 reviews, timed like the others.",
    "Commands": "From start to exit, with the memory of the whole process.",
    "Library": "Memory is what the call allocates. After `record`, nothing worked out earlier can be reused.",
}


def section(heading: str, by_size: dict[int, dict[str, Timing | None]]) -> str:
    columns = [*(f"ms at {size:,}" for size in by_size), "Growth", "Peak MB", "Queries"]
    lines = [f"| | {' | '.join(columns)} |", f"|---|{'--:|' * len(columns)}"]
    for name in dict.fromkeys(name for timings in by_size.values() for name in timings):
        lines.append(f"| {name} | {' | '.join(row([each.get(name) for each in by_size.values()]))} |")
    return f"\n## {heading}\n\n{NOTES[heading]}\n\n" + "\n".join(lines)


def row(timings: list[Timing | None]) -> list[str]:
    small, large = timings[0], timings[-1]

    def each(write: Callable[[Timing], str]) -> list[str]:
        return [write(timing) if timing else "–" for timing in timings]

    return [
        *each(lambda timing: f"{timing.seconds * 1000:,.1f}"),
        f"{large.seconds / small.seconds:.1f}×" if small and large else "–",
        " / ".join(each(lambda timing: f"{timing.megabytes:,.1f}")),
        " / ".join(each(lambda timing: f"{timing.queries:,}")),
    ]
