"""`spikelens study`: run or resume the paper's ablation."""

from pathlib import Path
from typing import Annotated

import typer

from spikelens.extras import require_extra
from spikelens_app.cli.train import DeviceOption, show_phases


def run_study(
    dataset_path: Annotated[Path, typer.Argument(metavar="DIRECTORY", help="Words to train on.")],
    test_set: Annotated[Path, typer.Argument(metavar="TEST_SET", help="The 12-class test set.")],
    output_directory: Annotated[
        Path, typer.Option("--out", metavar="DIRECTORY", help="For study.json and the models.")
    ],
    device: DeviceOption = "cpu",
) -> None:
    """Run or resume the paper's ablation."""
    require_extra("torch")
    from spikelens.experiments import study, summary

    with show_phases() as on_progress:
        results = study.run_study(dataset_path, test_set, output_directory, device, on_progress)
    print(summary.format_table(results))
