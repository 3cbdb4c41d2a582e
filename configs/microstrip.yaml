# A microstrip line on FR-4 in a grounded box, from a drawing of its cross-section. A pixel is 0.04 mm: the board
# is 1.6 mm thick, and the copper strip 3.04 mm by 0.04 mm.
# The flux of 'strip' is C, the capacitance over the permittivity of vacuum. Run again with
# --set parameters.permittivity=1 for C_air. The impedance is then 376.73 / sqrt(C * C_air) ohms, about 50.
parameters: {permittivity: 4.4}
grid: {width: 48}
boundary: {all: {value: 0}}
regions:
  - {name: board, where: {file: microstrip.png, color: "#2e8b57"}, conductivity: permittivity}
  - {name: strip, where: {file: microstrip.png, color: "#b87333"}, value: 1}
