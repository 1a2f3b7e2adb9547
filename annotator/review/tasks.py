from annotator.jobs.kinds import Kind, declare

SETTLE = declare(Kind("settle", "Updating reviews", "annotator.review.settling.settle_rest", series="settle"))
DOUBT = declare(
    Kind("doubt", "Finding doubtful examples", "annotator.review.doubtful.queue_doubtful", series="doubt")
)
