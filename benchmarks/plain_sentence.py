"""Whether the dashboard's sentence is true: so many in 100 labels right, and so many missing.

It is set against the answer key every 50 reviews, up to 200, wherever there is an estimate.
"""

import numpy as np

from benchmarks.cases import Case, case_parser
from ranking.estimates import quality

CASES = ("banking77:few2:macro", "duee_zh:1000:macro", "llm_banking77:llm=gpt-4:macro")
EVERY, UNTIL = 50, 200


def looks(case: Case) -> list[list[float]]:
    """For each figure at each look: its error, whether its range held, and whether it claimed too much."""
    found = []
    for done in case.replay():
        standing = case.review.standing
        if done % EVERY == 0 and (said := quality(standing, standing.decided)):
            given = standing.labels(standing.pool)
            both = (given & case.truth).sum()
            for share, true in ((said.right, both / given.sum()), (said.found, both / case.truth.sum())):
                found.append([abs(share.value - true), share.low <= true <= share.high, true < share.low])
        if done >= UNTIL:
            break
    return found


def main() -> None:
    args, every_look = case_parser(__doc__, CASES).parse_args(), []
    print("case, figures, error, range held, truth under the range")
    for name in args.cases:
        every_look += (found := looks(Case.load(name, args.corpora, embeddings=args.embeddings)))
        print(name, len(found), *np.mean(found, axis=0).round(3), sep=", ", flush=True)
    print("all", len(every_look), *np.mean(every_look, axis=0).round(3), sep=", ")


if __name__ == "__main__":
    main()
