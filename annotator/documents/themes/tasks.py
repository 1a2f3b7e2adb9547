from annotator.jobs.kinds import Kind, Lane, declare

HERE = "annotator.documents.themes"

PROPOSE = declare(Kind("themes", "Finding themes", f"{HERE}.proposing.propose", series="themes"))
NAME = declare(Kind("theme-names", "Naming the themes", f"{HERE}.asking.name_themes", Lane.LLM, "themes"))
