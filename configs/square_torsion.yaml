# Prandtl's stress function for a twisted square bar. Twice the integral is the torsion constant.
# A series solution gives 0.0702885 for the integral and 0.1473427 at the centre.
grid: {nx: 128, ny: 128}
equation: {source: 2}
boundary: {all: {value: 0}}
probes: {centre: [0.5, 0.5]}
