"""What is measured, against what, and the ratio aimed at."""

from dataclasses import dataclass, replace

from .problems import Problem
from .sides import DIAMOND, FFTW, PFMG, PLAIN, Gridsolve, Side, boomer_amg


@dataclass(frozen=True)
class Case:
    """The ratio is to the fastest of the rivals."""

    name: str
    problem: Problem
    rivals: tuple[Side, ...]
    target: float
    ours: Gridsolve = Gridsolve()


def sweeps(method: str, size: int, source: bool = True) -> Problem:
    """Enough sweeps for about 10^9 updates."""
    return Problem(size, size, method, max(64, 2**30 // size**2), source)


def with_flags(flags: str) -> Gridsolve:
    return Gridsolve(flags, flags)


LAPLACE = sweeps("jacobi", 4096, source=False)
UNFUSED = replace(LAPLACE, sweeps=12)
VARIABLE = Problem(4096, 4096, "jacobi", 16, conductivity="log-normal")
UNIFORM = Problem(4097, 4097)
IN_CACHE = (PLAIN, DIAMOND)
CHECKED = with_flags("--stop max-change --check-every 1")
RANKS = Gridsolve(ranks=True)

CASES = [
    Case("Jacobi 4096²", LAPLACE, (DIAMOND,), 2.5),
    Case("Jacobi 5003²", sweeps("jacobi", 5003, source=False), (DIAMOND,), 2.5),
    Case("Jacobi 8192²", sweeps("jacobi", 8192, source=False), (DIAMOND,), 2.5),
    Case("Jacobi 4096², source", sweeps("jacobi", 4096), (DIAMOND,), 2.2),
    Case("red-black 4096², source", sweeps("red-black", 4096), (DIAMOND,), 2),
    Case("SOR 4096², source", replace(sweeps("sor", 4096), omega=1.9), (DIAMOND,), 2),
    Case("Gauss-Seidel 4096², source", Problem(4096, 4096, "gauss-seidel", 32), (PLAIN,), 4),
    Case("Gauss-Seidel 1024², source", Problem(1024, 1024, "gauss-seidel", 256), (PLAIN,), 4),
    Case("Jacobi 1024²", sweeps("jacobi", 1024, source=False), IN_CACHE, 1.5),
    Case("red-black 1024², source", sweeps("red-black", 1024), IN_CACHE, 1.5),
    Case("Jacobi 256²", sweeps("jacobi", 256, source=False), IN_CACHE, 1),
    Case("red-black 256², source", sweeps("red-black", 256), IN_CACHE, 1),
    Case("Jacobi 4096², unfused", UNFUSED, (PLAIN,), 0.95, with_flags("--fuse 1")),
    Case("the same in 32x32 blocks", UNFUSED, (PLAIN,), 0.8, with_flags("--fuse 1 --block 32")),
    Case("Jacobi 4096², checked each sweep", LAPLACE, (Gridsolve("unchecked"),), 0.6, CHECKED),
    Case("Jacobi 4096², float32", LAPLACE, (Gridsolve("float64"),), 1.8, with_flags("--precision float32")),
    Case("Jacobi 4096², variable k", VARIABLE, (with_flags("--fuse 1"),), 2.5),
    Case("Jacobi 4096², ranks", LAPLACE, (Gridsolve("threads"),), 0.85, RANKS),
    Case(
        "Gauss-Seidel 4096², checked, ranks",
        Problem(4096, 4096, "gauss-seidel", 512),
        (Gridsolve("threads", "--check-every 64"),),
        0.85,
        replace(RANKS, flags="--check-every 64"),
    ),
    Case("multigrid 4095²", UNIFORM, (PFMG,), 4),
    Case("multigrid 3000x2000", Problem(3002, 2002), (PFMG,), 4),
    Case("multigrid 4095², against FFTW", UNIFORM, (FFTW,), 1),
    Case("multigrid 3000x2000, against FFTW", Problem(3002, 2002), (FFTW,), 1),
    Case("multigrid 2048², log-normal", Problem(2050, 2050, conductivity="log-normal"), (PFMG,), 2),
    Case(
        "multigrid 2048², checkerboard", Problem(2050, 2050, conductivity="checkerboard"), (boomer_amg(1),), 4
    ),
    Case("multigrid 2048², two-phase", Problem(2050, 2050, conductivity="two-phase"), (boomer_amg(0),), 2),
    Case("multigrid 4095², ranks", UNIFORM, (Gridsolve("threads"),), 0.7, RANKS),
]

# Shapes that nothing was tuned on. None should be slower than the plain loop.
SHAPES = [(64, 64), (131, 127), (509, 509), (2049, 1999), (7, 20002), (67, 20011), (20002, 7), (20011, 67)]
# Held nodes need no arithmetic. These edges do, and have the same answer to rounding.
CONVECTING = Gridsolve("convecting", '--set boundary={"all":{"convection":{"h":1e30,"ambient":0}}}')
WIDE = [
    Case(
        f"{method} {nx}x{ny}" + (f", {ours.name}" if ours.flags else ""),
        Problem(nx, ny, method, round(2**27 / (nx * ny) / 32) * 32, method != "jacobi"),
        (PLAIN,),
        1,
        ours,
    )
    for ours in (Gridsolve(), CONVECTING, Gridsolve("AVX2", "--simd avx2"))
    for method in ("jacobi", "red-black", "gauss-seidel")
    for nx, ny in SHAPES
]
