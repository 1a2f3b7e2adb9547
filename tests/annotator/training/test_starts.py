"""What the model is told, and what it says, before it has evidence of its own."""

import pytest

from tests.messages import sample_rows
from tests.support import Api, answer_key, import_rows, run_jobs

POOL = list(sample_rows(examples=0, pool=60))


@pytest.mark.parametrize("examples", [0, 80])
def test_before_any_review_a_models_label_stands_however_unsure(project, people, examples):
    api = Api(people.admin, project)
    given = {f"p{n}": POOL[(n + 1) % 60]["labels"][:1] for n in range(60)}
    rows = [
        {"id": name, "text": row["text"], "suggestions": {labels[0]: 0.2 + n / 100}}
        for n, (row, (name, labels)) in enumerate(zip(POOL, given.items(), strict=True))
    ]
    import_rows(project, people.admin, [*sample_rows(examples, 0, seed=1), *rows[:58]])
    import_rows(project, people.admin, rows[58:])
    export = api.export()
    assert {name: export[name]["labels"] for name in given} == given
    served = api.post("/next").json()
    assert served["labels"] == given[served["id"]]


def test_merging_into_a_newer_label_does_not_spread_it(trained, people):
    api = Api(people.lead, trained)
    api.review(answer_key(trained), 12)
    run_jobs()
    before = {name for name, row in api.export().items() if "billing" in row["labels"]}
    api.post("/labels", labels=[{"name": "money"}])
    ids = {label["name"]: label["id"] for label in api.get("/labels").json()}
    assert api.post(f"/labels/{ids['billing']}/merge", into=ids["money"]).status_code < 300
    run_jobs()
    after = {name for name, row in api.export().items() if "money" in row["labels"]}
    assert len(before ^ after) <= 0.2 * len(before)
