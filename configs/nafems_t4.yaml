# NAFEMS benchmark T4: a steel plate, heated along one edge and cooled by convection along two.
# The benchmark gives 18.3 degrees at probe E, and a series solution 18.25376.
grid: {nx: 120, ny: 200, width: 0.6, height: 1.0}
equation: {conductivity: 52}
boundary:
  bottom: {value: 100}
  left: {flux: 0}
  all: {convection: {h: 750, ambient: 0}}
probes: {E: [0.6, 0.2]}
