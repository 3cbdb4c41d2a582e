"""The inputs that all sides read, and the check of a solved field."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

Array = NDArray[np.float64]

WORK = Path(__file__).resolve().parents[2] / "build" / "benchmark"


def make_array(kind: str, nx: int, ny: int) -> Array:
    random = np.random.default_rng(list(kind.encode()))
    shape = (ny - 2, nx - 2)
    if kind == "start":
        return np.pad(random.uniform(1, 3, shape), 1)
    if kind == "noise":
        return np.pad(random.uniform(-1, 1, shape), 1)
    if kind == "log-normal":
        # Covariance exp(-r²/16²), and a contrast of 1e4.
        smooth = gaussian_filter(random.uniform(-1, 1, shape), 8)
        k = 1e4 ** ((smooth - smooth.min()) / np.ptp(smooth) - 0.5)
    elif kind == "checkerboard":
        k = np.where((np.indices(shape) // 37).sum(axis=0) % 2 == 1, 1e6, 1.0)
    else:
        k = np.where(random.random(shape) < 0.59, 1e6, 1.0)
    return np.pad(k, 1, mode="edge")


@dataclass(frozen=True)
class Problem:
    """nx by ny nodes a unit apart, the edge held at zero. Without sweeps, it is solved to 1e-8."""

    nx: int
    ny: int
    method: str = "multigrid"
    sweeps: int = 0
    source: bool = True
    conductivity: str | None = None
    omega: float = 1

    @property
    def unknowns(self) -> int:
        return (self.nx - 2) * (self.ny - 2)

    def inputs(self) -> dict[str, Path]:
        kinds = {
            "initial": "start" if self.sweeps else None,
            "source": "noise" if self.source else None,
            "conductivity": self.conductivity,
        }
        return {role: self._file(kind) for role, kind in kinds.items() if kind}

    def _file(self, kind: str) -> Path:
        path = WORK / f"{kind}-{self.nx}x{self.ny}.npy"
        if not path.exists():
            np.save(path, make_array(kind, self.nx, self.ny))
        return path

    def relative_residual(self, u: Array) -> float:
        arrays = {role: np.load(path) for role, path in self.inputs().items()}
        resistance = 1 / arrays.get("conductivity", np.ones_like(u))
        along_x = 2 * np.diff(u, axis=1) / (resistance[:, 1:] + resistance[:, :-1])
        along_y = 2 * np.diff(u, axis=0) / (resistance[1:] + resistance[:-1])
        f = arrays["source"][1:-1, 1:-1]
        residual = f + np.diff(along_x[1:-1], axis=1) + np.diff(along_y[:, 1:-1], axis=0)
        return float(np.linalg.norm(residual) / np.linalg.norm(f))
