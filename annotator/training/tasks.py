from annotator.jobs.kinds import Kind, Lane, declare

PIPELINE = "annotator.training.pipeline"

REFRESH = declare(Kind("refresh", "Ranking", f"{PIPELINE}.refresh", Lane.QUICK))
FEATURIZE = declare(Kind("featurize", "Reading the documents", f"{PIPELINE}.featurize_shard"))
FIT = declare(Kind("fit", "Training the model", f"{PIPELINE}.fit_run"))
SCORE = declare(Kind("score", "Scoring the documents", f"{PIPELINE}.score_shard"))
LOAD_ENCODER = declare(
    Kind("load-encoder", "Fetching the encoder", "annotator.training.encoders.load_encoder", Lane.BACKGROUND)
)
EMBED = declare(Kind("embed", "Computing embeddings", f"{PIPELINE}.embed_shard", Lane.BACKGROUND))
# For the few that a model waits for, which must not queue behind another project's thousands.
EMBED_NOW = declare(Kind("embed-now", "Embedding new documents", f"{PIPELINE}.embed_shard"))
# A project with more documents than a request can read has its columns ready for splitting results.
INDEX_COLUMNS = declare(Kind("columns", "Reading the columns", "annotator.results.columns.index_columns"))
READ_AT_ONCE = 30_000
# In spare time, so that it and the next fit cannot take every place from an import.
EXPLAIN = declare(
    Kind("explain", "Finding telling words", "annotator.training.explaining.explain", Lane.BACKGROUND)
)
DISTIL = declare(Kind("distil", "Making the model to use", f"{PIPELINE}.distil_run"))
