"""Runs one program on one problem."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

from .problems import WORK, Array, Problem

THREADS = int(os.environ.get("OMP_NUM_THREADS", len(os.sched_getaffinity(0))))


@dataclass
class Run:
    seconds: float
    answer: Array | None
    bytes_an_unknown: float | None = None


def launch(command: list[str], ranks: bool) -> str:
    """Gives the command all cores, as threads or as ranks of one thread."""
    environment = os.environ | {
        "OMP_NUM_THREADS": "1" if ranks else str(THREADS),
        "OMP_PROC_BIND": "true",
        "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
        "DEVITO_LOGGING": "ERROR",
    }
    mpirun = ["mpirun", "--allow-run-as-root", "--use-hwthread-cpus", "-np", str(THREADS)]
    command = mpirun + command if ranks else command
    return subprocess.check_output(command, env=environment, text=True, stdin=subprocess.DEVNULL)


@dataclass(frozen=True)
class Gridsolve:
    name: str = "gridsolve"
    flags: str = ""
    ranks: bool = False

    def run(self, problem: Problem, answer: bool) -> Run:
        fields = {role: {"file": str(path)} for role, path in problem.inputs().items()}
        size = {"nx": problem.nx, "ny": problem.ny, "width": problem.nx - 1, "height": problem.ny - 1}
        sweeps = {"method": problem.method, "sweeps": problem.sweeps, "omega": problem.omega}
        config = {
            "grid": size | {"centering": "node"},
            "initial": fields.pop("initial", 0),
            "equation": {"conductivity": 1} | fields,
            "boundary": {"all": {"value": 0}},
            "solver": sweeps if problem.sweeps else {"tolerance": 1e-8},
        }
        config_file, result = WORK / "problem.yaml", WORK / "result.h5"
        config_file.write_text(json.dumps(config))
        command = [str(WORK.parent / "gridsolve"), "run", str(config_file), *self.flags.split()]
        command += ["--repeat", "3", "--quiet", "--force", "-o", str(result)]
        launch(command if answer else [*command, "--no-field"], self.ranks)
        with h5py.File(result) as file:
            counters = file["counters"].attrs
            return Run(
                counters["seconds_solve"] + (0 if problem.sweeps else counters["seconds_setup"]),
                file["u"][()] if answer else None,
                counters["peak_memory_bytes"] / problem.unknowns,
            )


@dataclass(frozen=True)
class Peer:
    name: str
    command: tuple[str | Path, ...]
    ranks: bool = False

    def run(self, problem: Problem, answer: bool) -> Run:
        result = WORK / "result.raw"
        arguments = vars(problem) | problem.inputs() | ({"answer": result} if answer else {})
        words = [f"{k}={v}" for k, v in arguments.items() if v and not isinstance(v, bool)]
        seconds = float(launch([*map(str, self.command), *words], self.ranks))
        return Run(seconds, np.fromfile(result).reshape(problem.ny, -1) if answer else None)


Side = Gridsolve | Peer

PLAIN = Peer("plain", (WORK / "plain",))
DIAMOND = Peer("diamond", (WORK / "diamond",))
DEVITO = Peer("Devito", (WORK / "devito/bin/python", Path(__file__).parent / "peers/devito_sweeps.py"))
FFTW = Peer("FFTW", (WORK / "fftw",))
PFMG = Peer("hypre PFMG", (WORK / "hypre",), ranks=True)


def boomer_amg(aggressive_levels: int) -> Peer:
    return Peer("BoomerAMG", (WORK / "hypre", f"aggressive={aggressive_levels}"), ranks=True)
