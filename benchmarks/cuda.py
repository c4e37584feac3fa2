"""Checks a GPU machine: where the graphs' nodes run, parity and speed against the CPU, and the speed of training.

Run it with a Python that has `onnxruntime-gpu`. `--device cpu` rehearses it without a GPU.
"""

import argparse
import os
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from peers import ROOT, TRAINER

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime


def misplaced_products(graph: Path, provider: str) -> int:
    """Prints where the nodes run, and counts the matrix products that another provider took."""
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.record_ep_graph_assignment_info", "1")
    session = onnxruntime.InferenceSession(graph, options, providers=[provider])
    parts = session.get_provider_graph_assignment_info()
    placed = Counter((part.ep_name, node.op_type) for part in parts for node in part.get_nodes())
    elsewhere = {operator: count for (name, operator), count in placed.items() if name != provider}
    print(f"{graph.name}: {placed.total()} nodes; not on {provider}: {elsewhere}", flush=True)
    return sum(count for operator, count in elsewhere.items() if "MatMul" in operator or "Gemm" in operator)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--methods", default="1000")
    arguments = parser.parse_args()
    provider = f"{arguments.device.upper()}ExecutionProvider"
    misplaced = sum(misplaced_products(graph, provider) for graph in sorted(ROOT.glob("models/*.float.onnx")))

    os.environ["ORT_DYLIB_PATH"] = str(next(Path(onnxruntime.__file__).parent.glob("capi/libonnxruntime.so*")))
    common = [f"--corpus={arguments.corpus}", f"--device={arguments.device}"]
    speed = ["speed", f"--model={ROOT}/models", "--methods", "3", arguments.methods]
    subprocess.run([TRAINER, *speed, *common], check=True)
    with tempfile.TemporaryDirectory() as run:
        train = ["train", f"--init={ROOT}/models", "--minutes=0.6", f"--out={run}"]
        subprocess.run([TRAINER, *train, *common], check=True)
    if misplaced:
        raise SystemExit(f"{misplaced} matrix products do not run on {provider}")


if __name__ == "__main__":
    main()
