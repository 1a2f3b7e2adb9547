from annotator.jobs.kinds import Kind, declare

PROPOSE = declare(
    Kind("audit-propose", "Working out audit sizes", "annotator.quality.audit.drawing.propose_sizes")
)
DRAW = declare(Kind("audit-draw", "Freezing the labels", "annotator.quality.audit.drawing.draw_audit"))
CERTIFY = declare(
    Kind("audit-certify", "Working out the audit's result", "annotator.quality.audit.certifying.certify")
)
