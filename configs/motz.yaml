# Motz's problem: the bottom edge turns from held to insulated halfway, where the gradient is infinite.
# That makes the error first order. A series solution gives 176.0454 at the probe, and 340.317 for the right flux.
grid: {nx: 256, ny: 128, width: 2}
boundary:
  bottom:
    - {where: "x < 1", value: 0}
    - {flux: 0}
  right: {value: 500}
  all: {flux: 0}
probes: {above_tip: [1, 0.5]}
