"""Devito's sweeps, with the arguments and output of the other peers (see peer.hpp)."""

import statistics
import sys

import numpy as np
from devito import Eq, Function, Grid, Operator, TimeFunction


def main(arguments: dict[str, str]) -> None:
    field = np.load(arguments["initial"])
    inner = field[1:-1, 1:-1]
    sweeps = int(arguments["sweeps"])
    later = int(arguments["method"] == "jacobi")
    # Red-black is fastest with its four parity classes in separate arrays. The size must be even.
    step = 2 if arguments["method"] == "red-black" else 1
    classes = [(0, 0), (1, 1), (0, 1), (1, 0)][: step * step]

    grid = Grid(shape=inner[::step, ::step].shape, dtype=np.float64)
    (y, x), t = grid.dimensions, grid.stepping_dim
    u = {c: TimeFunction(name=f"u{c[0]}{c[1]}", grid=grid, time_order=later) for c in classes}
    equations = []
    for j, i in classes:
        u[j, i].data[0] = inner[j::step, i::step]
        around = ((j - 1, i), (j + 1, i), (j, i - 1), (j, i + 1))
        total = sum(u[b % step, a % step][t, y + b // step, x + a // step] for b, a in around)
        if "source" in arguments:
            source = Function(name=f"f{j}{i}", grid=grid)
            source.data[:] = np.load(arguments["source"])[1:-1, 1:-1][j::step, i::step]
            total += source[y, x]
        equations.append(Eq(u[j, i][t + later, y, x], 0.25 * total))
    operator = Operator(equations, opt=("advanced", {"openmp": True}))

    def run() -> float:
        """The seconds on Devito's own timers, which leave out Python."""
        return float(sum(s.time for s in operator.apply(time_m=0, time_M=sweeps - 1).values()))

    run()
    if "answer" in arguments:
        for j, i in classes:
            inner[j::step, i::step] = u[j, i].data[sweeps % (1 + later)]
        field.tofile(arguments["answer"])
    print(statistics.median(run() for _ in range(3)))


if __name__ == "__main__":
    main(dict(argument.split("=", 1) for argument in sys.argv[1:]))
