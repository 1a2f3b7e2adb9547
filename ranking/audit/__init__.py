"""Audits: a blind random sample of frozen labels, and the confidence intervals that it supports."""

import operator
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from ranking import inputs
from ranking.audit.certificate import Certificate
from ranking.audit.design import Design, draw_design
from ranking.audit.risk import Risk
from ranking.audit.sizes import rehearse
from ranking.problem import Scheme

__all__ = ["BlindSample", "Certificate", "Design", "Risk", "draw_design", "rehearse"]


@dataclass(frozen=True, eq=False)
class BlindSample:
    """An audit of a Review. Position 0 is row `first_row` of the design."""

    design: Design
    scheme: Scheme
    first_row: int

    @property
    def positions(self) -> list[int]:
        """The documents to label blind."""
        return (self.design.rows - self.first_row).tolist()

    def result(self, answers: Mapping[int, Collection[str]]) -> Certificate:
        """Needs an answer for each of `positions`, since leaving out the hard ones would flatter the rest.

        Answers for other documents are ignored. A label unknown to the review counts as missed.
        """
        given = {operator.index(position): labels for position, labels in answers.items()}
        if missing := [position for position in self.positions if given.get(position) is None]:
            raise ValueError(
                f"The audit lacks answers for {len(missing)} of its {len(self.positions)} documents, "
                f"such as position {missing[0]}."
            )
        label_sets = [inputs.label_set(given[position], "An answer") for position in self.positions]
        new = sorted(set().union(*label_sets).difference(self.scheme.names))
        design = self.design.with_unused_labels(len(new))
        return Certificate(design, Scheme((*self.scheme.names, *new)).encode(label_sets))
