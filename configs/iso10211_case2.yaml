# ISO 10211, validation case 2: an insulated roof with an aluminium bridge, in metres and degrees.
# The standard gives 9.5 W/m through the bottom edge, and these temperatures, all to within 0.1:
# A 7.1, B 0.8, C 7.9, D 6.3, E 0.8, F 16.4, G 16.3, H 16.8, I 18.3.
grid: {nx: 1000, ny: 95, width: 0.5, height: 0.0475}
equation: {conductivity: 0.029}
boundary:
  top: {convection: {h: "1/0.06", ambient: 0}}
  bottom: {convection: {h: "1/0.11", ambient: 20}}
  all: {flux: 0}
regions:
  - {name: concrete, where: "y > 0.0415", conductivity: 1.15}
  - {name: wood, where: "x < 0.015 && y > 0.0365 && y < 0.0415", conductivity: 0.12}
  - name: aluminium
    where: "y < 0.0015 || (x < 0.0015 && y < 0.0365) || (x < 0.015 && y > 0.035 && y < 0.0365)"
    conductivity: 230
probes:
  A: [0, 0.0475]
  B: [0.5, 0.0475]
  C: [0, 0.0415]
  D: [0.015, 0.0415]
  E: [0.5, 0.0415]
  F: [0, 0.0365]
  G: [0.015, 0.0365]
  H: [0, 0]
  I: [0.5, 0]
