# A square plate whose top edge is hot: what `gridsolve run` solves when it is given no config.
# By symmetry the centre is at 1/4.
grid: {nx: 1024, ny: 1024, centering: node}
boundary:
  top: {value: 1}
  all: {value: 0}
probes: {centre: [0.5, 0.5]}
