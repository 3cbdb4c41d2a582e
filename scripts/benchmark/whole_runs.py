"""Times the whole process, from start-up to the written file, as a user meets it."""

import re
import shlex
import shutil
import subprocess
import time

import h5py
import numpy as np
from PIL import Image

from .problems import WORK

FOLDER = WORK / "whole"
SIDE = 3001
INSPECTED = 1000

SOURCE = "--set 'equation.source=sin(9*x)*exp(y)'"
VARIABLE = "--set 'equation.conductivity=1+9*x*y'"
TORUS = "--set 'boundary={all: periodic}' --set equation.reaction=1 --set initial=x*y"
SWEEPS = "--size 2999 --sweeps 256 --method"

SIZES = ("64", "257", "1021", "2048", "4093", "4096", "8192", "16384", "5x20000")
THIN = ("16384x64", "65x16384", "16000x512", "512x16000", "513x16000", "1048576x32", "32x1048576")
SETTINGS = (
    "--threads 1",
    "--simd avx2",
    "--precision float32",
    "--layout row-major",
    "--layout morton --block 64",
    "--set grid.centering=node",
)
FILES = ("c.npy", "fortran.npy", "plain.h5", "gzip.h5", "grey.png", "table.csv, first_row: top")

RUNS = [
    *(f"--size {size}" for size in SIZES + THIN),
    *(f"--size 2999 {flags}".strip() for flags in ("", *SETTINGS, SOURCE, VARIABLE, f"{TORUS} {SOURCE}")),
    "--size 2999 --set 'boundary.top={convection: {h: 5, ambient: x}}'",
    "--size 2999 --set 'regions=[{where: (x-.5)^2+(y-.5)^2<.1, value: 2}]'",
    "--size 2999 --set 'output.extra=[flux, regions]'",
    "--size 2999 --png out.png",
    *(f"--size {SIDE} --set 'equation.source={{file: {name}}}'" for name in FILES),
    *(
        f"{SWEEPS} {method} {flags}".strip()
        for method in ("jacobi", "sor", "gauss-seidel")
        for flags in ("", "--threads 1", "--simd avx2", "--precision float32", VARIABLE, TORUS)
    ),
    # An odd ring has colours of its own.
    *(
        f"--size {side - less} --sweeps {2**32 // side**2} --method sor {TORUS}"
        for side in (256, 1024, 4096)
        for less in (1, 0)
    ),
]


def write_inputs() -> None:
    FOLDER.mkdir(exist_ok=True)
    levels = np.random.default_rng(0).integers(0, 256, (SIDE, SIDE), dtype=np.uint8)
    values = levels / 255
    np.save(FOLDER / "c.npy", values)
    np.save(FOLDER / "fortran.npy", np.asfortranarray(values))
    for name, compression in (("plain.h5", None), ("gzip.h5", "gzip")):
        with h5py.File(FOLDER / name, "w") as file:
            file.create_dataset("u", data=values, compression=compression)
    Image.fromarray(levels).save(FOLDER / "grey.png")
    np.savetxt(FOLDER / "table.csv", values, fmt="%.6f", delimiter=",")


def seconds_of(*arguments: str) -> float:
    """A solve that does not converge fails the benchmark."""
    start = time.perf_counter()
    subprocess.run([WORK.parent / "gridsolve", *arguments], cwd=FOLDER, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def time_run(flags: str) -> list[float]:
    for name in ("out.h5", "out.png"):
        (FOLDER / name).unlink(missing_ok=True)
    seconds = seconds_of("run", "-o", "out.h5", *shlex.split(flags))
    with h5py.File(FOLDER / "out.h5") as file:
        return [seconds, *(file["counters"].attrs[f"seconds_{part}"] for part in ("setup", "solve", "io"))]


def time_inspect() -> list[float]:
    time_run("--size 64")
    names = [f"run{i}.h5" for i in range(INSPECTED)]
    for name in names:
        shutil.copy(FOLDER / "out.h5", FOLDER / name)
    return [seconds_of("inspect", *names)]


def print_median(name: str, rounds: list[list[float]]) -> None:
    median = sorted(rounds)[len(rounds) // 2]
    print(f"| {name} | " + " | ".join(f"{1000 * seconds:.0f}" for seconds in median) + " |", flush=True)


def print_table(pattern: str, rounds: int) -> None:
    write_inputs()
    print("| `gridsolve run` with | ms in all | set-up | solve | input and output |\n" + "| --- " * 5 + "|")
    for flags in RUNS:
        if re.search(pattern, flags):
            print_median(f"`{flags}`", [time_run(flags) for _ in range(rounds)])
    if re.search(pattern, "inspect"):
        print_median(f"`gridsolve inspect` on {INSPECTED} files", [time_inspect() for _ in range(rounds)])
    shutil.rmtree(FOLDER)
