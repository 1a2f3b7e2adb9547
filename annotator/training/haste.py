"""A sequential test of whether someone corrects suggestions that are ticked less often than hidden ones.

A person's cards are cut into blocks, in which chance alone chose the blind ones. So given how many of a block
were corrected, the number of blind ones among them is Fisher's noncentral hypergeometric, however hard the
documents were. The product of the blocks' likelihood ratios is a supermartingale for a careful person, and by
Ville's inequality it ever reaches 20 with a chance of at most 1 in 20, however often it is looked at.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import comb

BLOCK = 10
# The odds of a correction on a blind card over those on a ticked one. A tick sways careful people too.
CAREFUL, HASTY = 1.15, 3
# The stake on a person who is hasty from the start. The rest is spread over later starts, by this scale.
AT_ONCE, LATER_BLOCKS = 0.9, 50


@dataclass(frozen=True)
class Haste:
    """The evidence `now` and at its `peak`. `unread` is the share of wrong suggestions left standing."""

    now: float
    peak: float
    unread: float

    @classmethod
    def of(cls, blind: np.ndarray, corrected: np.ndarray) -> "Haste":
        """From two bool arrays, with one person's answers in order."""
        blocks = len(blind) // BLOCK
        blind, corrected = (each[: blocks * BLOCK].reshape(blocks, BLOCK) for each in (blind, corrected))
        hidden, fixes, hidden_fixes = blind.sum(1), corrected.sum(1), (blind & corrected).sum(1)
        # A block of one kind of card says nothing, and must not use up a start.
        mixed = (hidden > 0) & (hidden < BLOCK)
        hidden, fixes, hidden_fixes = hidden[mixed], fixes[mixed], hidden_fixes[mixed]

        possible = np.arange(BLOCK + 1)[:, None]
        ways = comb(hidden, possible) * comb(BLOCK - hidden, fixes - possible)
        hasty, careful = (odds**hidden_fixes / (ways * odds**possible).sum(0) for odds in (HASTY, CAREFUL))
        gained = np.append(0, np.log(hasty / careful).cumsum())
        later = LATER_BLOCKS + np.arange(len(hidden))
        stakes = np.append(AT_ONCE, (1 - AT_ONCE) * LATER_BLOCKS / (later * (later + 1)))
        evidence = np.exp((gained + np.logaddexp.accumulate(np.log(stakes) - gained)).clip(max=100))

        # Mantel and Haenszel's ratio of two rates. The test stops on a bad run, so it is drawn towards 1.
        when_ticked = (fixes - hidden_fixes) @ hidden / BLOCK + 1
        when_blind = hidden_fixes @ (BLOCK - hidden) / BLOCK + 1
        return cls(float(evidence[-1]), float(evidence.max()), float(max(1 - when_ticked / when_blind, 0)))
