from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dissim import pairwise
from dissim.measures.kmers import gap_masks


def reverse_complement(sequence):
    return sequence[::-1].translate(str.maketrans("acgt", "tgca"))


def counts(string, k, span, both_strands):
    padded, found = "." * (span - 1) + string + "." * (span - 1), Counter()
    for start in range(len(string) + span - 1):
        for mask in gap_masks(k, span, 24):
            kmer = "".join(padded[start + j] if j in mask else "_" for j in range(mask[-1] + 1))
            found[min(kmer, reverse_complement(kmer)) if both_strands else kmer] += 1
    return found


@pytest.mark.parametrize("both_strands", [False, True])
@given(st.lists(st.text("acgt", max_size=15), min_size=2, max_size=2))
def test_the_distance_matches_plain_counting(both_strands, strings):
    first, second = (counts(string, 3, 5, both_strands) for string in strings)
    product = sum((first[key] * second[key]) ** 0.5 for key in first)
    expected = 2 - 2 * product / (first.total() * second.total()) ** 0.5
    found = pairwise(strings, measure="kmers", k=3, span=5, both_strands=both_strands)[0, 1]
    assert found**2 == pytest.approx(expected, abs=1e-9)


def test_strand_case_and_uracil_make_no_difference():
    dna = "".join(np.random.default_rng(0).choice(list("acgt"), 80))
    others = [reverse_complement(dna), dna.upper(), dna.replace("t", "u"), dna[::-1]]
    found = pairwise([dna], others, "kmers", k=6, span=9, both_strands=True)[0]
    assert found[:3].tolist() == [0, 0, 0]
    assert found[3] > 1
