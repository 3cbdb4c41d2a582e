#pragma once

namespace gridsolve {

inline constexpr const char* kEveryKey = R"yaml(parameters: {r: 0.1}
grid: {nx: 12, ny: 20, width: 0.6, height: 1.0, origin: [-1, 2], centering: node}
equation:
  conductivity: {x: 52, y: "1 + abs(x)"}
  reaction: 2 * r
  source: "x > 0 ? sin(pi * y) : min(x, y, 1)"
boundary:
  all: {flux: 0}
  right: {convection: {h: 750, ambient: 0}}
  top:
    - {name: heater, where: "x < 0.3", value: "20 + x"}
    - &insulated {flux: 0}
regions:
  - {name: pipe, where: "(x-0.3)^2 + (y-0.5)^2 < r^2", value: 80}
  - {name: hole, where: "x > 0.5 && y > 0.9", inactive: true, <<: *insulated}
  - {name: room, where: "x < 0.1", inactive: true, convection: {h: 8, ambient: 20}}
  - {name: well, where: "abs(x-0.4) < 0.01", total_source: -3, conductivity: 2}
initial: 0
exact: "x * y"
probes: {E: [-0.6, 2 + r]}
solver: {method: red-black, omega: 1.5, precision: float32, stop: mean-change, tolerance: 1.0e-8,
         max_iterations: 1e5, check_every: 1, sweeps: 1000}
execution: {backend: cpu, threads: 2, layout: blocked, block: 256x32, fuse: auto, partition: strips,
            coefficients: stored, simd: scalar, cuda_threads: 32x8}
output: {file: wall.h5, field: false, extra: [flux, regions], png: wall.png, checkpoint_seconds: 60}
)yaml";

}  // namespace gridsolve
