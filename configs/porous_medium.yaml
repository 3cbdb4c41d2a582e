# Diffusion from left to right through the pores (white) between overlapping round grains (black).
# effective_conductivity is relative to that of open fluid, so its reciprocal is the formation factor.
# To let the grains conduct a little, replace 'inactive: true' with 'conductivity: 0.001'.
boundary:
  left: {value: 1}
  right: {value: 0}
  all: {flux: 0}
regions:
  - {name: grains, where: {file: porous_medium.png, color: "#000000"}, inactive: true}
