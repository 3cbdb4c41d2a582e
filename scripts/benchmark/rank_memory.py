"""Shows how the memory of a rank falls as ranks are added."""

import subprocess

import h5py

from .problems import WORK

NAME = "memory of ranks"
SIDE = 8192
RANKS = (1, 2, 4, 6)
PORES = '[{where: "sin(1e9 * x * y) > 0.3", inactive: true}]'
CASES = {
    "Jacobi": ["--method", "jacobi"],
    "multigrid": [],
    "Jacobi, 40% of points cut out": ["--method", "jacobi", "--set", f"regions={PORES}"],
}


def peak_bytes(case: list[str], ranks: int) -> float:
    """The largest of any rank. The first, which writes the field, is measured after that."""
    result = WORK / "result.h5"
    mpirun = f"mpirun --allow-run-as-root --oversubscribe -np {ranks}".split()
    flags = f"run --size {SIDE} --sweeps 2 --threads 1 --quiet --force -o".split()
    command = [*mpirun, str(WORK.parent / "gridsolve"), *flags, str(result), *case]
    subprocess.run(command, check=True, stdin=subprocess.DEVNULL)
    with h5py.File(result) as file:
        counters = file["counters"].attrs
        return float(max([counters["peak_memory_bytes"], *counters.get("peak_memory_bytes_per_rank", [])]))


def print_table() -> None:
    print(f"\n| peak memory of a rank, {SIDE}² | " + " | ".join(f"-np {n}" for n in RANKS) + " |")
    print("| --- " * (1 + len(RANKS)) + "|")
    for name, case in CASES.items():
        print(f"| {name} | " + " | ".join(f"{peak_bytes(case, n) / 1e6:.0f} MB" for n in RANKS) + " |")
