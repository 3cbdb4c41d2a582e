#!/usr/bin/env python3
"""Draws result files: the field, convergence, rate against block shape, and a roofline.

Each picture is drawn if the files hold what it needs, as OUT/field.png, convergence.png, blocks.png and
roofline.png.
"""

import argparse
import json
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

Facts = dict[str, Any]

SETTINGS = (
    "size",
    "method",
    "precision",
    "backend",
    "layout",
    "block",
    "threads",
    "cuda_threads",
    "fuse",
    "partition",
    "coefficients",
)
NAMED_SETTINGS = ("threads", "cuda_threads", "fuse", "coefficients")
MARKERS = "os^Dv<>P"
MOST_SAMPLES = 1000  # along one side of the field
MOST_LABELS = 16


class BadInput(Exception):
    pass


@dataclass
class Run:
    path: Path
    facts: Facts  # the attributes of /, /counters and /machine
    iterations: Any
    norms: Any
    has_field: bool

    def name(self) -> str:
        """The file's name, kept from being read as a formula."""
        return self.path.name.encode(errors="replace").decode().replace("$", r"\$")


def read_run(path: Path) -> Run:
    try:
        with h5py.File(path, "r", locking=False) as file:
            if file.attrs.get("format_version") != 1:
                raise BadInput(f"{path}: not a gridsolve result of format_version 1")
            facts = {**file["machine"].attrs, **file["counters"].attrs, **file.attrs}
            return Run(path, facts, file["history/iteration"][:], file["history/norm"][:], "u" in file)
    except (OSError, KeyError) as error:
        raise BadInput(f"{path}: cannot be read: {error if path.exists() else 'no such file'}") from error


def read_machine(path: Path) -> Facts:
    try:
        machine = json.loads(path.read_bytes())
        return {key: machine[key] for key in ("processor", "ceilings", "gpus")}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise BadInput(f"{path}: not what `gridsolve machine --format json` prints: {error}") from error


def label(run: Run, keys: Iterable[str]) -> str:
    return ", ".join(
        f"{key} {run.facts[key]}" if key in NAMED_SETTINGS else str(run.facts[key])
        for key in keys
        if key in run.facts
    )


def varied(runs: Sequence[Run], keys: Iterable[str] = SETTINGS) -> list[str]:
    return [key for key in keys if len({run.facts.get(key) for run in runs}) > 1]


def grouped(runs: Sequence[Run], keys: Sequence[str]) -> dict[str, list[Run]]:
    groups = defaultdict(list)
    for run in runs:
        groups[label(run, keys)].append(run)
    return groups


def shared_settings(runs: Sequence[Run], keys: Sequence[str] = SETTINGS) -> str:
    return label(runs[0], [key for key in keys if key not in varied(runs)])


def new_axes(title: str, x_label: str, y_label: str) -> tuple[Figure, Any]:
    figure = Figure(figsize=(8, 4.8), layout="constrained")
    axes = figure.add_subplot(xlabel=x_label, ylabel=y_label)
    axes.set_title(title, fontsize="medium", wrap=True)
    return figure, axes


def add_legend(axes: Any) -> None:
    axes.grid(alpha=0.3)
    handles, labels = axes.get_legend_handles_labels()
    axes.legend(
        handles[:MOST_LABELS], labels[:MOST_LABELS], loc="upper left", bbox_to_anchor=(1, 1), fontsize="small"
    )


def draw_field(runs: Sequence[Run]) -> Figure | None:
    run = next((run for run in runs if run.has_field), None)
    if run is None:
        return None
    with h5py.File(run.path, "r", locking=False) as file:
        rows, columns = (
            np.unique(np.linspace(0, n - 1, MOST_SAMPLES).round().astype(int)) for n in file["u"].shape
        )
        u = np.ma.masked_invalid([file["u"][row][columns] for row in rows])
        x, y = file["x"][:][columns], file["y"][:][rows]
    title = f"{run.name()}\n{run.facts['status']} after {run.facts['iterations']} iterations"
    figure, axes = new_axes(title, "x", "y")
    if min(u.shape) == 1:
        along_x = len(x) > 1
        axes.plot(x if along_x else y, u.ravel())
        axes.set(xlabel="x" if along_x else "y", ylabel="u")
        return figure
    if 1 / 12 < np.ptp(x) / np.ptp(y) < 12:
        axes.set_aspect("equal")
    colours = axes.pcolormesh(x, y, u, shading="nearest")
    figure.set_layout_engine("compressed")
    bar = figure.colorbar(colours, label="u")
    if u.count() > 0 and u.max() > u.min():
        levels = np.linspace(u.min(), u.max(), 11)[1:-1]
        bar.add_lines(
            axes.contour(x, y, u, np.unique(levels), colors="white", linewidths=0.6, linestyles="-")
        )
    return figure


def draw_convergence(runs: Sequence[Run]) -> Figure | None:
    runs = [run for run in runs if np.any(run.norms > 0)]
    if not runs:
        return None
    # Execution settings do not change the history, so they make no lines of their own.
    answer_keys = ("size", "method", "precision", "stop")
    figure, axes = new_axes(
        shared_settings(runs, answer_keys), "iteration", shared_settings(runs, ["stop"]) or "norm"
    )
    drawn: list[Run] = []
    for run in runs:
        if any(
            len(run.norms) == len(other.norms) and np.allclose(run.norms, other.norms, 1e-3, 0)
            for other in drawn
        ):
            continue
        drawn.append(run)
    keys = varied(drawn, answer_keys)
    distinct = len(grouped(drawn, keys)) == len(drawn) > 1
    for run in drawn:
        name = label(run, keys) if distinct else f" {run.name()}"
        axes.semilogy(run.iterations, run.norms, marker="." if len(run.norms) < 50 else "", label=name)
    lengths = [run.iterations[-1] for run in drawn]
    if max(lengths) > 20 * min(lengths):
        axes.set_xscale("log")
    add_legend(axes)
    return figure


def draw_blocks(runs: Sequence[Run]) -> Figure | None:
    runs = [run for run in runs if "glups" in run.facts and "x" in run.facts.get("block", "")]
    if len(runs) < 2:
        return None
    shapes = sorted({run.facts["block"] for run in runs}, key=lambda shape: [*map(int, shape.split("x"))])
    figure, axes = new_axes(shared_settings(runs), "block, columns x rows", "GLUP/s")
    layouts = sorted({run.facts["layout"] for run in runs})
    others = varied(runs, [key for key in SETTINGS if key not in ("layout", "block")])
    styles = list(grouped(runs, others))
    for name, series in sorted(grouped(runs, ["layout", *others]).items()):
        points = sorted((shapes.index(run.facts["block"]), run.facts["glups"]) for run in series)
        style = styles.index(label(series[0], others))
        axes.plot(
            *zip(*points, strict=True),
            label=name,
            color=f"C{layouts.index(series[0].facts['layout'])}",
            marker=MARKERS[style % len(MARKERS)],
            linestyle=("-", "--", ":", "-.")[style % 4],
        )
    axes.set_xticks(range(len(shapes)), shapes, rotation=45 if len(shapes) > 5 else 0)
    axes.set_ylim(0, 1.08 * max(run.facts["glups"] for run in runs))
    add_legend(axes)
    return figure


def ceilings_for(run: Run, machine: Facts) -> Facts | None:
    if run.facts["backend"] == "cuda":
        return next((gpu for gpu in machine["gpus"] if gpu.get("name") == run.facts.get("gpu")), None)
    return machine["ceilings"][-1] if machine["processor"] == run.facts.get("processor") else None


def draw_roofline(runs: Sequence[Run], machine: Facts | None) -> Figure | None:
    runs = [run for run in runs if run.facts.get("arithmetic_intensity", 0) > 0]
    if machine is None or not runs or not (ceilings := ceilings_for(runs[0], machine)):
        return None
    runs = [run for run in runs if ceilings_for(run, machine) is ceilings]
    peak = max(ceilings.get(f"gflops_{run.facts['precision']}", 0) for run in runs)
    if peak == 0:
        return None
    hardware = ceilings.get("name") or f"{machine['processor']}, {ceilings['threads']} threads"
    figure, axes = new_axes(
        f"Ceilings of {hardware}: {peak:.0f} GFLOP/s without FMA\n{shared_settings(runs)}",
        "flops a byte (modelled)",
        "GFLOP/s (modelled flops, measured time)",
    )
    intensities = [run.facts["arithmetic_intensity"] for run in runs]
    left, right = min(intensities) / 2, 2 * max(*intensities, peak / ceilings["memory_gb_per_s"])
    for level, name, line in (("memory", "memory", "-"), ("l3", "L3", "--"), ("l2", "L2", ":")):
        if rate := ceilings.get(f"{level}_gb_per_s"):
            corners = np.array([left, max(left, peak / rate), right])
            roof = np.minimum(corners * rate, peak)
            axes.loglog(corners, roof, line, color="grey", label=f"{name}, {rate:.0f} GB/s")
    keys = varied(runs, [key for key in SETTINGS if key != "block"])
    if len(grouped(runs, keys)) > MOST_LABELS - 3:
        keys = [key for key in keys if key != "layout"]
    for i, (name, series) in enumerate(grouped(runs, keys).items()):
        points = [(run.facts["arithmetic_intensity"], run.facts["gflops"]) for run in series]
        marker = MARKERS[i % len(MARKERS)]
        axes.plot(*zip(*points, strict=True), marker, color=f"C{i}", fillstyle="none", label=name or "runs")
    axes.set_xlim(left, right)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axis.set_minor_formatter(NullFormatter())
    add_legend(axes)
    return figure


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "files", nargs="+", type=Path, metavar="FILE.h5", help="result files, or a sweep's folder"
    )
    parser.add_argument("-o", "--out", type=Path, default=Path(), help="the folder for the pictures")
    parser.add_argument(
        "--machine", type=Path, help="from `gridsolve machine --format json`, for the roofline"
    )
    parser.add_argument("--force", action="store_true", help="replace pictures that exist")
    return parser.parse_args()


def plot(arguments: argparse.Namespace) -> None:
    files, machine_file = [], arguments.machine
    for path in arguments.files:
        files += sorted(path.glob("*.h5")) if path.is_dir() else [path]
        if machine_file is None and (path / "machine.json").is_file():
            machine_file = path / "machine.json"
    runs = [read_run(path) for path in files]
    machine = read_machine(machine_file) if machine_file else None
    drawn = {
        "field": draw_field(runs),
        "convergence": draw_convergence(runs),
        "blocks": draw_blocks(runs),
        "roofline": draw_roofline(runs, machine),
    }
    figures = {arguments.out / f"{name}.png": figure for name, figure in drawn.items() if figure}
    if not figures:
        raise BadInput("nothing to draw: no field, no history, and fewer than two timed runs")
    for path in figures:
        if path.exists() and not arguments.force:
            raise BadInput(f"{path} exists; --force replaces it")
    arguments.out.mkdir(parents=True, exist_ok=True)
    for path, figure in figures.items():
        figure.savefig(path, dpi=100)
        print(f"wrote {path}")


def main() -> int:
    try:
        plot(parse_arguments())
    except (BadInput, OSError) as error:
        print(f"plot.py: {error}", file=sys.stderr)
        return 2 if isinstance(error, BadInput) else 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
