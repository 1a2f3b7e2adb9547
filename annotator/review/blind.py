"""Which cards come blind. They show whether a person reads the suggestions that they accept."""

from dataclasses import dataclass
from functools import cached_property

from django.utils.crypto import salted_hmac

from annotator.purposes.lookup import purpose_of
from annotator.review.models import Lease
from annotator.training.models import Care
from corpus import sql
from corpus.models import Project
from corpus.reviews import REREAD, SECOND_REVIEW

FINDING = "SELECT finding FROM training_care WHERE project_id = %s AND user_id = %s"
# A test learns most from this share. Once it has confirmed the haste, a tick would only invite more.
RAISED_SHARES = dict.fromkeys(Care.Finding.values, 0.5) | {Care.Finding.HASTY.value: 1.0}


@dataclass(frozen=True)
class Draw:
    """One person's lots. A document's is fixed, so no reload, undo or skip draws it again."""

    project: Project
    user_id: int

    @cached_property
    def share(self) -> float:
        usual = purpose_of(self.project).cards.blind_share(self.project)
        found = sql.rows(FINDING, self.project.pk, self.user_id) if 0 < usual < 1 else []
        return max([usual, *(RAISED_SHARES.get(finding, 0) for (finding,) in found)])

    def is_blind(self, document_id: int) -> bool:
        lot = salted_hmac("blind", f"{self.user_id}:{document_id}", algorithm="sha256").digest()
        return int.from_bytes(lot[:4]) < self.share * 2**32

    def hides(self, lease: Lease) -> bool:
        """Never in a list, or where the ticks are a person's labels."""
        batch = lease.assignment.batch if lease.assignment else ""
        is_open = batch in ("", SECOND_REVIEW) and not lease.listed_with
        return batch == REREAD or (is_open and self.is_blind(lease.document_id))


def draw_again(project: Project) -> None:
    """After the share has changed, for the documents that people hold. Call this under the project's lock."""
    leases = list(project.leases.select_related("assignment"))
    draws = {lease.holder_id: Draw(project, lease.holder_id) for lease in leases}
    for lease in leases:
        lease.drawn_blind = draws[lease.holder_id].hides(lease)
    Lease.objects.bulk_update(leases, ["drawn_blind"])
