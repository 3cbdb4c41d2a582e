# A square coaxial line, whose inner conductor is half as wide as its shield.
# The flux of 'inner' is the capacitance over the permittivity: 10.23409 by conformal mapping.
grid: {nx: 256, ny: 256, width: 2}
boundary: {all: {value: 0}}
regions:
  - {name: inner, where: "abs(x-1) < 0.5 && abs(y-1) < 0.5", value: 1}
