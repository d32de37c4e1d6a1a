"""Choquet expected utility, updated by the Dempster-Shafer rule.

After news A an event B has the weight (ν(B ∪ Aᶜ) − ν(Aᶜ)) / (1 − ν(Aᶜ)). That is the Choquet
integral in which the states off A count as already won, so only the events that occur differ
from `choquet`. A is null if ν(Aᶜ) = 1.
"""

from representations.theories.choquet import Choquet


class DempsterShafer(Choquet):
    name = "dempster-shafer"
    updating = "dempster_shafer"
