"""Runs gridsolve and its peers in turn on the same inputs, checks each answer, and prints a table."""

import argparse
import re
import statistics
import sys
from dataclasses import replace

import numpy as np

from . import rank_memory, whole_runs
from .cases import CASES, WIDE, Case
from .problems import Array, Problem
from .sides import DEVITO, THREADS, Peer, Run, Side

LAYOUTS = ("blocked", "row-major")


def check_answers(case: Case, answers: dict[Side, Array]) -> None:
    """Sweeps must agree with the last rival's. A solve is held to a residual computed here."""
    expected = answers[case.rivals[-1]]
    for side, u in answers.items():
        if case.problem.sweeps:
            error, limit = np.abs(u - expected).max(), 1e-4 if u.dtype == np.float32 else 1e-9
        else:
            # At high contrast, rounding keeps the true residual a little above the solver's own.
            error, limit = case.problem.relative_residual(u), 1e-7
        if not error <= limit:
            sys.exit(f"{case.name}: the answer of {side.name} is wrong by {error:.1e}")


def figure(problem: Problem, runs: list[Run]) -> str:
    seconds = statistics.median(run.seconds for run in runs)
    if problem.sweeps:
        return f"{problem.unknowns * problem.sweeps / seconds / 1e9:.1f} GLUP/s"
    memory = runs[-1].bytes_an_unknown
    return f"{seconds:.3f} s" + (f", {memory:.0f} B" if memory else "")


def measure(case: Case, rounds: int) -> list[str]:
    ours = [replace(case.ours, flags=f"{case.ours.flags} --layout {name}") for name in LAYOUTS]
    runs: dict[Side, list[Run]] = {side: [] for side in (*ours, *case.rivals)}
    for turn in range(rounds):
        for side, earlier in runs.items():
            earlier.append(side.run(case.problem, answer=turn == 0))
    check_answers(case, {side: r.answer for side in runs for r in runs[side] if r.answer is not None})

    rival = min(case.rivals, key=lambda side: statistics.median(r.seconds for r in runs[side]))
    ratios = [
        statistics.median(b.seconds / a.seconds for a, b in zip(runs[side], runs[rival], strict=True))
        for side in ours
    ]
    return [
        case.name,
        figure(case.problem, runs[ours[0]]),
        f"{rival.name} {figure(case.problem, runs[rival])}",
        *(f"{ratio:.2f}" for ratio in ratios),
        f"{case.target:g}" + ("" if min(ratios) >= case.target else ", missed"),
    ]


def suits_devito(case: Case) -> bool:
    problem = case.problem
    against_peers = isinstance(case.rivals[0], Peer) and problem.sweeps > 0
    return against_peers and problem.method in ("jacobi", "red-black") and not case.ours.flags


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark.sh", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="run only the cases that match")
    parser.add_argument("--rounds", type=int, default=3, help="turns that each side takes")
    parser.add_argument("--wide", action="store_true", help="instead, odd shapes against the plain loop")
    parser.add_argument(
        "--whole", action="store_true", help="instead, whole runs with their input and output"
    )
    parser.add_argument("--devito", action="store_true", help="add Devito, from PyPI, to the peers")
    options = parser.parse_args()

    cases = WIDE if options.wide else CASES
    if options.devito:
        cases = cases + [Case(f"{c.name}, Devito", c.problem, (DEVITO,), 1) for c in cases if suits_devito(c)]
    print(f"{THREADS} cores, medians of {options.rounds} rounds\n")
    if options.whole:
        whole_runs.print_table(options.pattern, options.rounds)
        return
    print(
        f"| case | gridsolve | rival | ratio, {LAYOUTS[0]} | {LAYOUTS[1]} | target |\n" + "| --- " * 6 + "|"
    )
    for case in cases:
        if re.search(options.pattern, case.name):
            print("| " + " | ".join(measure(case, options.rounds)) + " |", flush=True)
    if not options.wide and re.search(options.pattern, rank_memory.NAME):
        rank_memory.print_table()


main()
