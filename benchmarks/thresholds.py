"""Plots the table that `trainer/run calibrate` prints, which is read from standard input."""

import argparse
import sys
from pathlib import Path

import matplotlib.pyplot as plt


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    out = parser.parse_args().out
    rows = [line.replace("%", "").split() for line in sys.stdin]
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "comgen"})
    figure, panel = plt.subplots(figsize=(6.4, 3.6), layout="constrained")
    for context, shift in (("warm", (4, -11)), ("cold", (-18, 5))):
        points = {row[1]: (float(row[2]), float(row[4])) for row in rows if row[0] == context}
        (line,) = panel.plot(*zip(*points.values(), strict=True), "o-", label=context, markersize=4)
        for threshold, point in points.items():
            panel.annotate(threshold, point, shift, textcoords="offset points", fontsize=7, color=line.get_color())
    panel.set(xlabel="Methods written for (%), at each min-confidence", ylabel="Comments that say something false (%)")
    panel.grid(alpha=0.3)
    panel.legend()
    figure.savefig(out, metadata={"Date": None})


if __name__ == "__main__":
    main()
