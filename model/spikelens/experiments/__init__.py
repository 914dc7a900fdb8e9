"""The ablation study, and benchmarks against plain DCLS and SpikingJelly."""
