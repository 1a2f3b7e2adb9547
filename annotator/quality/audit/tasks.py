from annotator.jobs.kinds import Kind, declare

HERE = "annotator.quality.audit"

PROPOSE = declare(Kind("audit-propose", "Working out audit sizes", f"{HERE}.sampling.propose_sizes"))
DRAW = declare(Kind("audit-draw", "Freezing the labels", f"{HERE}.sampling.draw_audit"))
CERTIFY = declare(Kind("audit-certify", "Working out the audit's result", f"{HERE}.certifying.certify"))
