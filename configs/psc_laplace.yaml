# The Pittsburgh Supercomputing Center's Laplace exercise: Jacobi sweeps over 1000x1000 free points,
# until none changes by more than 0.01. It stops at iteration 3372.
grid: {nx: 1002, ny: 1002, width: 1001, centering: node}
boundary:
  right: {value: "0.1 * y"}
  top: {value: "0.1 * x"}
  all: {value: 0}
solver: {method: jacobi, stop: max-change, tolerance: 0.01, check_every: 1}
