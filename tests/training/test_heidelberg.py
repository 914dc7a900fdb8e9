"""SHD and SSC files, in their layout and as they are downloaded."""

import gzip
import zipfile

import numpy as np
import pytest

from spikelens import SpikeLensError
from spikelens.datasets.heidelberg import read_spike_trains, read_test_clips, read_training_splits
from spikelens.evaluation import evaluate
from spikelens.examples import example_path
from spikelens.training import read_recipe, train
from training_helpers import write_spike_file

CLIP = ([0.001, 0.009, 0.025], [0, 4, 699])


def compress_gzip(path):
    path.with_suffix(".h5.gz").write_bytes(gzip.compress(path.read_bytes()))


def compress_zip(path):
    with zipfile.ZipFile(path.with_suffix(".h5.zip"), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(path, path.name)
        archive.writestr(f"__MACOSX/._{path.name}", "")


def test_spikes_are_binned_and_channels_summed(tmp_path):
    trains = read_spike_trains(write_spike_file(tmp_path / "a.h5", [CLIP, ([], [])], [1, 0]))
    assert (trains.labels, trains.counts.shape) == (("low", "high"), (2, 140, 140))
    assert (trains.counts[0, 0, 0], trains.counts[0, 2, 139], trains.counts.sum()) == (2, 1, 3)


@pytest.mark.parametrize("compress", [compress_gzip, compress_zip])
def test_compressed_files_are_read_alone_or_beside_the_plain_one(tmp_path, compress):
    path = write_spike_file(tmp_path / "shd_test.h5", [CLIP], [1])
    compress(path)
    for _ in range(2):
        ((label, counts),) = read_test_clips(tmp_path)
        assert (label, counts.sum()) == ("high", 3)
        path.unlink(missing_ok=True)


def test_a_clip_does_not_depend_on_the_others_in_its_file(tmp_path, caplog):
    alone = read_spike_trains(write_spike_file(tmp_path / "a.h5", [CLIP], [0]))
    longer = ([0.5, 3], [0, 0])
    together = read_spike_trains(write_spike_file(tmp_path / "b.h5", [CLIP, longer], [0, 0]))
    assert np.array_equal(together.counts[0], alone.counts[0])
    assert "cut short at 1.4 s: 1" in caplog.text


def test_validation_keeps_speakers_apart(tmp_path):
    speakers = [*range(10)] * 4
    write_spike_file(tmp_path / "shd_train.h5", [CLIP] * 40, [0, 1] * 20, speakers)
    training, validation = read_training_splits(tmp_path)
    assert (len(training.targets), len(validation.targets)) == (36, 4)
    assert not set(training.speakers) & set(validation.speakers)
    write_spike_file(tmp_path / "shd_valid.h5", [CLIP] * 3, [0] * 3)
    assert [len(trains.targets) for trains in read_training_splits(tmp_path)] == [40, 3]


def test_invalid_files_name_their_cause(tmp_path):
    for clip, target, message in [
        (([250], [0]), 0, "must be seconds"),
        (([0.1], [700]), 0, "from 0 to 699"),
        (CLIP, 2, "extra/keys"),
    ]:
        with pytest.raises(SpikeLensError, match=message):
            read_spike_trains(write_spike_file(tmp_path / "shd_train.h5", [clip], [target]))
    compress_gzip(tmp_path / "shd_train.h5")
    truncated = tmp_path / "ssc_train.h5.gz"
    truncated.write_bytes((tmp_path / "shd_train.h5.gz").read_bytes()[:200])
    with pytest.raises(SpikeLensError, match="not an SHD or SSC file"):
        read_spike_trains(truncated)
    with pytest.raises(SpikeLensError, match="several data sets"):
        read_training_splits(tmp_path)
    test_file = write_spike_file(tmp_path / "shd_test.h5", [CLIP], [0])
    with pytest.raises(SpikeLensError, match="a test file"):
        read_training_splits(test_file)


def test_training_and_scoring_on_downloaded_files(tmp_path):
    rng, targets = np.random.default_rng(0), [0, 1, 1, 0, 1, 0, 0] * 5
    for split in ("train", "test"):
        clips = [(rng.random(900), rng.integers(350, size=900) + 350 * k) for k in targets]
        path = write_spike_file(tmp_path / f"shd_{split}.h5", clips, targets, np.arange(35) % 5)
        compress_gzip(path)
        path.unlink()
    recipe = read_recipe("shd").with_overrides(network={"width": 24}, schedule={"batch": 8})
    model = train(tmp_path, tmp_path / "model", recipe, epochs=3).model
    assert evaluate(model, tmp_path)["accuracy"] == 1
    with pytest.raises(SpikeLensError, match="not audio"):
        model.analyze(example_path("yes"))
    with pytest.raises(SpikeLensError, match="as in the shd recipe"):
        train(tmp_path, tmp_path / "other", "study")
