"""Shows how the memory of a rank falls as ranks are added."""

import subprocess

import h5py

from .problems import WORK

NAME = "memory of ranks"
SIDE = 8192
RANKS = (1, 2, 4, 6)


def peak_bytes(method: str, ranks: int) -> float:
    """The largest of any rank. The first, which writes the field, is measured after that."""
    result = WORK / "result.h5"
    mpirun = f"mpirun --allow-run-as-root --oversubscribe -np {ranks}".split()
    flags = f"run --size {SIDE} --method {method} --sweeps 2 --threads 1 --quiet --force -o".split()
    subprocess.run([*mpirun, WORK.parent / "gridsolve", *flags, result], check=True, stdin=subprocess.DEVNULL)
    with h5py.File(result) as file:
        counters = file["counters"].attrs
        return float(max([counters["peak_memory_bytes"], *counters.get("peak_memory_bytes_per_rank", [])]))


def print_table() -> None:
    print(f"\n| peak memory of a rank, {SIDE}² | " + " | ".join(f"-np {n}" for n in RANKS) + " |")
    print("| --- " * (1 + len(RANKS)) + "|")
    for method in ("jacobi", "multigrid"):
        print(f"| {method} | " + " | ".join(f"{peak_bytes(method, n) / 1e6:.0f} MB" for n in RANKS) + " |")
