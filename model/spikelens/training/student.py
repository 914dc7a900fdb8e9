"""The spiking network's losses, and what happens to it at each point of the schedule."""

import math
from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, relu

from spikelens.analysis.energy import Energy
from spikelens.network import StageOutput, compute_scores
from spikelens.nn.layers import POSITION_SCALE
from spikelens.nn.snn_delays import SNNDelays
from spikelens.training import constraints, fast
from spikelens.training.data import Batch
from spikelens.training.device import select_dtype
from spikelens.training.distillation import Distillation, select_hard_examples
from spikelens.training.optimizer import Muon, ScheduledOptimizers, create_adamw
from spikelens.training.recipe import Recipe
from spikelens.training.teachers.base import Teacher
from spikelens.training.trainer import Trainer

_MIN_SIGMA = 0.05  # DCLS adds 0.27 to every sigma.
_PROBE_RATE_RATIO = 0.4  # Of `schedule.learning_rate`.
_PRUNING_START, _PRUNING_END = 0.3, 0.75  # Fractions of training.
_PRUNING_INTERVAL_STEPS = 20
_ENERGY_WEIGHT = 2
_ENERGY_WARM_UP_FRACTION = 0.2


class StudentTrainer(Trainer):
    """Trains `network`, on the device that it is on, for `step_count` steps."""

    def __init__(
        self,
        network: SNNDelays,
        recipe: Recipe,
        step_count: int,
        teacher: Teacher | None = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        device = network.offsets.device
        self.network, self.teacher, self.step_count = network, teacher, step_count
        self.schedule, self.prune_fractions = recipe.schedule, recipe.list_prune_fractions()
        self.settle_step = math.ceil(self.schedule.settle * step_count)
        self.dtype = dtype or select_dtype(device)
        self.model = nn.ModuleDict({"network": network})
        self.distillation = None
        if teacher is not None:
            self.distillation = Distillation(recipe.teacher, network.config, teacher).to(device)
            self.model["distillation"] = self.distillation
        self.optimizers = ScheduledOptimizers(self._create_optimizers(), step_count)

    def compute_loss(self, batch: Batch, step: int) -> Tensor:
        progress = step / self.step_count
        if self.teacher is not None:
            with torch.no_grad():
                teacher_output = self.teacher.eval()(batch)
            if len(batch.targets) > self.schedule.batch:
                batch, teacher_output = select_hard_examples(
                    batch, teacher_output, self.schedule.batch
                )
        stages = self._compute_stages(batch.inputs.to(self.dtype), step)
        logits = self.network.compute_logits(compute_scores(stages))
        loss = cross_entropy(logits, batch.targets, label_smoothing=self.schedule.smoothing)
        if self.distillation is not None:
            logit_loss = self.distillation.compute_logit_loss(logits, teacher_output.logits)
            feature_loss = self.distillation.compute_feature_loss(stages, teacher_output)
            # The features guide early training. At the end only the logits matter.
            loss = torch.lerp(logit_loss, loss, self.distillation.config.labels)
            loss = loss + feature_loss * (1 - progress)
        if self.schedule.energy_uj is not None:
            excess = relu(self.estimate_energy_uj(stages) / self.schedule.energy_uj - 1)
            warm_up = min(progress / _ENERGY_WARM_UP_FRACTION, 1)
            loss = loss + _ENERGY_WEIGHT * warm_up * excess.square()
        return loss

    def estimate_energy_uj(self, stages: Sequence[StageOutput]) -> Tensor:
        """Return a clip's mean energy, with each module's mean fan-out once it is fully pruned."""
        module_inputs = [
            previous.values
            for previous, stage in pairwise(stages)
            if stage.kind in ("module", "readout")
        ]
        prune_fractions = (*self.prune_fractions, 0)
        accumulations = []
        for spikes, synapses, fraction in zip(
            module_inputs, self.network.list_synapses(), prune_fractions, strict=True
        ):
            output_size, _, synapse_count = synapses.mask.shape
            density = synapses.mask.mean().clamp_max(1 - fraction)
            spike_count = spikes.sum(dtype=torch.float32) / spikes.shape[1]
            accumulations.append(spike_count * output_size * synapse_count * density)
        return torch.stack(accumulations).sum() * Energy.accumulate_pj * 1e-6

    def apply_constraints(self, step: int) -> None:
        schedule = self.schedule
        for synapses in self.network.list_synapses():
            constraints.clamp_delays(synapses)
            if schedule.merge and step == max(self.settle_step - 1, 0):
                constraints.merge_synapses(synapses)
        pruning_progress = self._get_pruning_progress(step)
        modules = self.network.list_hidden_modules()
        for module, fraction in zip(modules, self.prune_fractions, strict=True):
            constraints.prune_synapses(module.synapses, fraction * pruning_progress)
            if schedule.max_offset is not None:
                constraints.clamp_offsets(module.norm, schedule.max_offset)

    def _compute_stages(self, inputs: Tensor, step: int) -> list[StageOutput]:
        whole_steps = step >= self.settle_step
        if not whole_steps:
            initial_sigma = self.schedule.sigma
            sigma = initial_sigma * (_MIN_SIGMA / initial_sigma) ** (step / self.settle_step)
            for synapses in self.network.list_synapses():
                synapses.sigma = sigma
        return fast.compute_stages(self.network, inputs, whole_steps)

    def _get_pruning_progress(self, step: int) -> float:
        """Return how much of the pruning is due, or 0 at a step that does not prune."""
        first_step = round(_PRUNING_START * self.step_count)
        last_step = round(_PRUNING_END * self.step_count)
        if not first_step < step <= last_step or (last_step - step) % _PRUNING_INTERVAL_STEPS:
            return 0
        # Quickly at first, while there are many synapses to spare, and slowly at the end.
        return 1 - ((last_step - step) / (last_step - first_step)) ** 3

    def _create_optimizers(self) -> list[torch.optim.Optimizer]:
        schedule, network = self.schedule, self.network
        *hidden, readout = (synapses.weight for synapses in network.list_synapses())
        positions = [synapses.position for synapses in network.list_synapses()]
        norms = [p for module in network.list_hidden_modules() for p in module.norm.parameters()]
        decay = schedule.weight_decay
        groups = [
            {"params": [readout], "lr": schedule.readout_rate, "weight_decay": decay},
            {"params": [*norms, network.offsets], "lr": schedule.readout_rate},
            {"params": positions, "lr": schedule.delay_rate / POSITION_SCALE},
        ]
        if self.distillation is not None:
            probes = list(self.distillation.parameters())
            groups.append({"params": probes, "lr": schedule.learning_rate * _PROBE_RATE_RATIO})
        if schedule.optimizer == "muon":
            return [Muon(hidden, schedule.learning_rate, decay, self.dtype), create_adamw(groups)]
        groups.append({"params": hidden, "lr": schedule.learning_rate, "weight_decay": decay})
        return [create_adamw(groups)]
