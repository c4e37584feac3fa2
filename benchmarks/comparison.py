"""Trains each architecture on equal terms, scores it on the validation projects, and prints the tables."""

import argparse
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray
from peers import TRAINER

SCRATCH = "--from-scratch 2 --width 128 --context cold --steps 1200 --learning-rate 0.02"
WARM_START = "--steps 130"
MEASURES = ["BLEU-4", "ROUGE-L", "METEOR", "F1"]
RESAMPLES = 2000


@dataclass
class Run:
    name: str
    options: str
    # The run that differs from this one in one thing only.
    baseline: str | None = None


TABLES = {
    "From scratch": [
        Run("transformer", f"--arch transformer {SCRATCH}"),
        Run("transformer, another seed", f"--arch transformer --seed 1 {SCRATCH}", "transformer"),
        Run("pa-former", f"--arch pa-former {SCRATCH}", "transformer"),
        Run("transformer with BPE", f"--arch transformer --encoding bpe {SCRATCH}", "transformer"),
        Run("comformer-single", f"--arch comformer-single {SCRATCH}", "transformer with BPE"),
        Run("comformer-shared", f"--arch comformer-shared {SCRATCH}", "transformer with BPE"),
        Run("comformer-shared, another seed", f"--arch comformer-shared --seed 1 {SCRATCH}", "transformer with BPE"),
        Run("comformer-joint", f"--arch comformer-joint {SCRATCH}", "transformer with BPE"),
        Run("comformer-single, no copying", f"--arch comformer-single --copying none {SCRATCH}", "comformer-single"),
    ],
    "From T5": [
        Run("pyramid and context", f"--arch pa-former --context warm {WARM_START}"),
        Run("without the pyramid", f"--arch transformer --context warm {WARM_START}", "pyramid and context"),
        Run("without context", f"--arch pa-former --context cold {WARM_START}", "pyramid and context"),
    ],
}


def summary_scores(run: Run, corpus: Path, folder: Path) -> NDArray[np.float64]:
    """A row for each method and a column for each measure. What `folder` already holds is not done again."""
    own = folder / run.name.replace(",", "").replace(" ", "-")
    if not (own / "dump.jsonl").exists():
        context = "cold" if "--context cold" in run.options else "warm"
        scoring = ["--context", context, "--methods", "2000", "--dump", str(own / "dump.jsonl")]
        for command in (
            ["train", "--corpus", str(corpus), "--out", str(own), *run.options.split()],
            ["export", "--run", str(own), "--out", str(own / "model")],
            ["eval", "--corpus", str(corpus), "--model", str(own / "model"), *scoring],
        ):
            subprocess.run([TRAINER, *command], check=True)
    summaries = [json.loads(line)["slots"][0] for line in (own / "dump.jsonl").read_text().splitlines()]
    return np.array([[summary["scores"][name] for name in MEASURES] for summary in summaries])


def interval(values: NDArray[np.float64]) -> tuple[float, float]:
    """Holds 95% of the means of methods drawn with replacement."""
    draws = np.random.default_rng(0).choice(values, (RESAMPLES, len(values)))
    low, high = np.percentile(draws.mean(axis=1), [2.5, 97.5])
    return low, high


def print_table(runs: list[Run], scores: dict[str, NDArray[np.float64]]) -> None:
    print(f"\n| Model | {' | '.join(MEASURES)} | Against | BLEU-4 gained |\n{'|---' * (len(MEASURES) + 3)}|")
    for run in runs:
        cells = ["{:.1f} ({:.1f} to {:.1f})".format(column.mean(), *interval(column)) for column in scores[run.name].T]
        gain = ""
        if run.baseline:
            paired = scores[run.name][:, 0] - scores[run.baseline][:, 0]
            gain = "{:+.1f} ({:+.1f} to {:+.1f})".format(paired.mean(), *interval(paired))
        print(f"| {run.name} | {' | '.join(cells)} | {run.baseline or ''} | {gain} |")


def plot(scores: dict[str, NDArray[np.float64]], path: Path) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "comgen"})
    heights = [len(runs) for runs in TABLES.values()]
    figure, panels = plt.subplots(len(TABLES), figsize=(7, 4.6), height_ratios=heights, layout="constrained")
    for panel, (title, runs) in zip(panels, TABLES.items(), strict=True):
        for run in reversed(runs):
            bleu = scores[run.name][:, 0]
            panel.plot(interval(bleu), [run.name] * 2, color="tab:blue")
            panel.plot(bleu.mean(), run.name, "o", color="tab:blue")
        panel.set_title(title, loc="left")
        panel.margins(y=0.2)
        panel.grid(axis="x", alpha=0.3)
    panels[-1].set_xlabel("Summary BLEU-4 on unseen projects, with its 95% interval")
    figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("folder", type=Path, help="holds the runs, and gets comparison.svg")
    arguments = parser.parse_args()
    runs = [run for table in TABLES.values() for run in table]
    scores = {run.name: summary_scores(run, arguments.corpus, arguments.folder) for run in runs}
    for table in TABLES.values():
        print_table(table, scores)
    plot(scores, arguments.folder / "comparison.svg")


if __name__ == "__main__":
    main()
