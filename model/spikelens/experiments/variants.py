"""The networks of the paper's ablation (its Table VI)."""

from typing import NamedTuple

from spikelens.network import Junction

SEEDS = (0, 1, 2)
BASELINE = "baseline"
# The paper's own network, which is trained once for scale.
REFERENCE, REFERENCE_TITLE, REFERENCE_PAPER_ACCURACY = "paper-3l-1kc", "The paper's 3L-1KC", 95.56


class Variant(NamedTuple):
    title: str
    junctions: tuple[Junction, Junction]
    paper_accuracy: float


_PLAIN, _NAR = Junction(nar=False, reduce="none"), Junction(reduce="none")
_OVERLAPPING, _ADJACENT = Junction(window=2, hop=1), Junction(window=3, hop=3)
_POOL = Junction(reduce="pool", window=3, hop=3)
VARIANTS = {
    BASELINE: Variant("Baseline", (_PLAIN, _PLAIN), 95.35),
    "nar": Variant("NAR", (_NAR, _NAR), 95.56),
    "nar-pool": Variant("NAR + pooling", (_POOL, _POOL), 95.25),
    "nar-tr-o": Variant("NAR + TR-o", (_OVERLAPPING, _OVERLAPPING), 95.27),
    "nar-tr-no": Variant("NAR + TR-no", (_ADJACENT, _ADJACENT), 95.62),
    "nar-tr-both": Variant("NAR + both", (_OVERLAPPING, _ADJACENT), 95.32),
}
