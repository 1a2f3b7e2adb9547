from annotator.jobs.kinds import Kind, Lane, declare

ASK = declare(Kind("llm", "Asking the LLM", "annotator.llm.job.ask", Lane.LLM, series="llm"))
# It waits behind the asking in their series, and so runs however that ends: done, failed or cancelled.
LEARN = declare(Kind("llm-learn", "Taking in the answers", "annotator.llm.errands.learn", Lane.QUICK, "llm"))
