"""Each metric's recall on one document, as a numerator and a denominator that add up over a corpus."""

from collections import Counter
from collections.abc import Iterable
from math import comb, fsum

from .assignment import best_assignment_total
from .overlaps import Overlaps

Ratio = tuple[float, int]


def mentions(overlaps: Overlaps) -> Ratio:
    return overlaps.shared.total(), overlaps.key_sizes.total()


def muc(overlaps: Overlaps) -> Ratio:
    """A cluster of n mentions needs n - 1 links; a part of it that stays together has as many."""
    return overlaps.shared.total() - len(overlaps.shared), overlaps.key_sizes.total() - len(overlaps.key_sizes)


def b_cubed(overlaps: Overlaps) -> Ratio:
    """Each mention earns the share of its cluster that the response puts with it."""
    sizes = overlaps.key_sizes
    return fsum(count**2 / sizes[key] for (key, _), count in overlaps.shared.items()), sizes.total()


def ceaf_m(overlaps: Overlaps) -> Ratio:
    """Clusters are paired one to one, and a pair earns the mentions that it shares."""
    return best_assignment_total(overlaps.shared), overlaps.key_sizes.total()


def ceaf_e(overlaps: Overlaps) -> Ratio:
    """Clusters are paired one to one, and a pair earns its Dice coefficient."""
    similarities = {
        (key, response): 2 * count / (overlaps.key_sizes[key] + overlaps.response_sizes[response])
        for (key, response), count in overlaps.shared.items()
    }
    return best_assignment_total(similarities), len(overlaps.key_sizes)


def lea(overlaps: Overlaps) -> Ratio:
    """A cluster earns its size times the share of its pairs found. A singleton links to itself."""

    def credit(key_size: int, response_size: int, count: int) -> float:
        if key_size == 1:
            return response_size == 1
        return key_size * comb(count, 2) / comb(key_size, 2)

    found = fsum(
        credit(overlaps.key_sizes[key], overlaps.response_sizes[response], count)
        for (key, response), count in overlaps.shared.items()
    )
    return found, overlaps.key_sizes.total()


def coreference_links(overlaps: Overlaps) -> Ratio:
    """One half of BLANC: the pairs of mentions in one cluster."""
    return _pairs_within(overlaps.shared.values()), _pairs_within(overlaps.key_sizes.values())


def non_coreference_links(overlaps: Overlaps) -> Ratio:
    """The other half of BLANC: the pairs of mentions in different clusters."""
    shared_by_key: Counter[int] = Counter()
    shared_by_response: Counter[int] = Counter()
    for (key, response), count in overlaps.shared.items():
        shared_by_key[key] += count
        shared_by_response[response] += count
    # Inclusion and exclusion, because a book has too many pairs to list.
    linked_by_both, linked_by_key = coreference_links(overlaps)
    linked_by_either = _pairs_within([*shared_by_key.values(), *shared_by_response.values()]) - linked_by_both
    return (
        comb(overlaps.shared.total(), 2) - linked_by_either,
        comb(overlaps.key_sizes.total(), 2) - linked_by_key,
    )


def _pairs_within(sizes: Iterable[int]) -> int:
    return sum(comb(size, 2) for size in sizes)
