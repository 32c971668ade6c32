import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_array_equal

from ecogaze import _core
from ecogaze._base.tables import run_starts


def test_running_medians_are_mirrored_in_each_stretch(vector_path):
    parts = [np.random.default_rng(n).integers(0, 30, n) * 1.0 for n in (1, 2, 9, 21, 100)]
    padded = (np.pad(part, 10, "symmetric") for part in parts)
    expected = np.concatenate([np.median(sliding_window_view(p, 21), axis=1) for p in padded])
    edges = np.cumsum([0, *map(len, parts)])
    assert_array_equal(_core.events.running_medians(np.concatenate(parts), edges), expected)


@given(st.integers(0, 10**6), st.integers(1, 200), st.floats(0.1, 30))
def test_steps_and_windows_equal_their_definitions(seed, count, half):
    random = np.random.default_rng(seed)
    times, groups = random.random(count).cumsum(), (random.random(count) < 0.05).cumsum()
    near = (abs(times[:, None] - times) < half) & (groups[:, None] == groups)
    expected = near.argmax(axis=1), count - 1 - near[:, ::-1].argmax(axis=1)
    assert_array_equal(_core.events.rows_around(times, half, groups), expected)
    steps = np.diff(times := times - groups)
    uneven = np.flatnonzero((steps < 0) | (steps > 0.9)) + 1
    assert_array_equal(_core.events.uneven_steps(times, 0.9), uneven)


@given(st.lists(st.tuples(st.sampled_from(["", "a", "ab", "é"]), st.integers(1, 700)), max_size=9))
def test_runs_start_where_the_value_changes(runs):
    words = np.array([word for word, count in runs for _ in range(count)], str)
    lengths = np.strings.str_len(words)
    for values in (words, words[::2], words.astype("U3"), lengths, lengths > 0, np.int16(lengths)):
        assert_array_equal(run_starts(values), run_starts(values.astype(object)))


@given(st.lists(st.integers(0, 9), min_size=2), st.lists(st.integers(-2, 22) | st.just(np.nan)))
def test_a_time_is_in_the_span_of_the_last_edge_before_it(edges, halves):
    edges, times = np.sort(np.float64(edges)), np.divide(halves, 2)
    spans = np.searchsorted(edges, times, side="right") - 1
    expected = np.where(spans < len(edges) - 1, spans, -1)
    assert_array_equal(_core.events.spans_holding(edges, times), expected)
