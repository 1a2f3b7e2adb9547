from annotator.jobs.kinds import Kind, Lane, declare

SIMULATE = declare(
    Kind(
        "simulate",
        "Simulating an annotator",
        "annotator.projects.practice.simulate_reviews",
        Lane.QUICK,
        "simulate",
    )
)
DELETE = declare(Kind("delete", "Deleting a project", "annotator.projects.deletion.remove_project"))
