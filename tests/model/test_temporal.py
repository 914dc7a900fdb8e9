import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from spikelens import SpikeLensError, nar, pool, tr
from spikelens.analysis.result import Reduction
from spikelens.temporal import list_windows

spike_trains = st.lists(st.integers(0, 3), min_size=1, max_size=30)
sizes = st.integers(1, 6)
both_array_types = pytest.mark.parametrize("to_array", [np.array, torch.tensor])


@both_array_types
@pytest.mark.parametrize(
    ("operation", "window", "hop", "before", "after"),
    [
        (tr, 2, 1, [0, 1, 0, 0, 2], [1, 1, 0, 2]),
        (tr, 3, 2, [0, 1, 0, 0, 2, 0], [1, 2, 0]),
        (tr, 2, 2, [1, 0, 0, 0, 2, 1], [1, 0, 2]),
        (tr, 3, 3, [0, 1, 0, 0, 0, 0, 2, 0], [1, 0, 0]),
        (pool, 3, 3, [0, 1, 0, 0, 0, 0, 2, 0], [1, 0]),
        (tr, 3, 3, [2, 1], [1]),
        (pool, 3, 3, [2, 1], []),
    ],
)
def test_literal_cases(to_array, operation, window, hop, before, after):
    result = operation(to_array(before), window=window, hop=hop)
    assert type(result) is type(to_array(before))
    assert result.tolist() == after


@both_array_types
@given(spike_trains, sizes, sizes)
def test_tr_matches_the_papers_procedure(to_array, train, window, hop):
    expected, start, end = [], 0, 0
    while start + window <= len(train):
        expected.append(max(train[start : start + window]))
        start, end = start + hop, start + window
    expected += train[-1:] * (end != len(train))
    assert tr(to_array(train), window, hop).tolist() == expected
    windows = list_windows(len(train), window, hop)
    assert [max(train[step] for step in steps) for steps in windows] == expected


@given(spike_trains, sizes, sizes)
def test_gradient_matches_unfold_and_amax(train, window, hop):
    x = torch.tensor(train + [0] * window, dtype=torch.float32, requires_grad=True)
    actual, expected = pool(x, window, hop), x.unfold(0, window, hop).amax(-1)
    weights = torch.arange(len(actual)) + 1.0
    torch.testing.assert_close(*(torch.autograd.grad(y, x, weights) for y in (actual, expected)))


@given(spike_trains, sizes)
def test_adjacent_windows_account_for_every_spike(train, window):
    before = np.array(train)[:, None]
    reduction = Reduction.from_spikes(before, window, window)
    kept_count = np.count_nonzero(tr(before, window, window))
    assert kept_count + reduction.merged.sum() + reduction.lost.sum() == np.count_nonzero(before)
    assert window > 2 or not reduction.lost.any()


@both_array_types
@given(spike_trains, spike_trains)
def test_nar_pads_and_never_clips(to_array, skip, extra_steps):
    ones, sums = [1] * len(skip), [value + 1 for value in skip]
    assert nar(to_array(skip), to_array(ones + extra_steps)).tolist() == sums + extra_steps
    left_padded = nar(to_array(skip), to_array(extra_steps + ones), pad="left")
    assert left_padded.tolist() == extra_steps + sums


@both_array_types
def test_nar_of_boolean_spikes_keeps_the_strong_spike(to_array):
    assert nar(to_array([True, False]), to_array([True, True, False])).tolist() == [2, 1, 0]


@both_array_types
@pytest.mark.parametrize("dim", [1, -2])
def test_dim_selects_the_time_axis(to_array, dim):
    x = to_array([[[1], [0], [2]], [[0], [0], [1]]])  # (batch, steps, neurons)
    assert tr(x, 2, 2, dim=dim).tolist() == [[[1], [2]], [[0], [1]]]
    assert pool(x, 2, 2, dim=dim).tolist() == [[[1]], [[0]]]
    assert nar(x[:, :1], x, dim=dim).tolist() == [[[2], [0], [2]], [[0], [0], [1]]]


def apply_junction(x):
    return tr(nar(x[:-1], x), 2, 2)


def test_operations_compose_with_torch_func():
    x = torch.tensor([1.0, 0, 2, 3, 1])
    assert torch.func.grad(lambda x: apply_junction(x).sum())(x).tolist() == [2, 0, 0, 2, 1]
    assert torch.vmap(apply_junction)(torch.stack([x, 2 * x])).tolist() == [[2, 6, 1], [4, 12, 2]]


def test_fx_trace_holds_for_any_length():
    trace = torch.fx.symbolic_trace(apply_junction)
    assert trace(torch.tensor([1.0, 0, 2, 3, 1])).tolist() == [2, 6, 1]
    assert trace(torch.tensor([1.0, 0, 2, 3])).tolist() == [2, 4]


def test_exported_program_can_be_saved(tmp_path):
    class JunctionModule(torch.nn.Module):
        def forward(self, x):
            return apply_junction(x)

    program = torch.export.export(JunctionModule(), (torch.ones(5),))
    torch.export.save(program, tmp_path / "junction.pt2")
    loaded = torch.export.load(tmp_path / "junction.pt2").module()
    assert loaded(torch.tensor([1.0, 0, 2, 3, 1])).tolist() == [2, 6, 1]


@pytest.mark.parametrize("window", [1, 2])
def test_in_place_operation_on_the_result(window):
    x = torch.tensor([1.0, 0, 2, 3], requires_grad=True)
    tr(x, window, window).mul_(2).sum().backward()
    assert x.tolist() == [1, 0, 2, 3]
    assert x.grad.tolist() == ([2, 2, 2, 2] if window == 1 else [2, 0, 0, 2])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: nar(np.ones(3), np.ones(2)), "no more steps"),
        (lambda: nar(np.ones(2), torch.ones(2)), "all NumPy arrays or all tensors"),
        (lambda: nar(np.ones(2), np.ones(2), pad="both"), "pad must be"),
        (lambda: tr(np.ones(3), 0, 1), "at least 1"),
        (lambda: tr(np.ones(3), 2, 2, dim=1), "out of range"),
    ],
)
def test_invalid_arguments_raise(call, message):
    with pytest.raises(SpikeLensError, match=message):
        call()
