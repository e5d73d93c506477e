# The one-storey steel frame of Sharghi et al. (2018), without its damper. Units: N, m, kg, s.
model basic -ndm 2 -ndf 3

set height 3.0
set span 4.2
set mass 16880.0

node 1 0.0 0.0
node 2 $span 0.0
node 3 0.0 $height -mass [expr {$mass / 2}] 0.0 0.0
node 4 $span $height -mass [expr {$mass / 2}] 0.0 0.0
node 5 [expr {$span / 2}] $height
fix 1 1 1 1
fix 2 1 1 1
fix 5 0 0 1

# The beam is rigid: the columns' tops move together and do not turn.
fix 3 0 0 1
fix 4 0 0 1
equalDOF 3 4 1

# Assumed: mild steel of 240 MPa, with 1% hardening and neither pinching nor damage.
set E 200e9
set fy 240e6
set ey [expr {$fy / $E}]
set fu [expr {$fy + 0.01 * $E * (0.1 - $ey)}]
uniaxialMaterial Hysteretic 1 $fy $ey $fu 0.1 -$fy -$ey -$fu -0.1 1.0 1.0 0.0 0.0

# Two IPE 180 side by side, bent about their strong axes: 180 x 91, flanges 8, webs 5.3 mm.
section Fiber 1 {
  patch rect 1 2 1 0.082 -0.091 0.090 0.091
  patch rect 1 2 1 -0.090 -0.091 -0.082 0.091
  patch rect 1 12 1 -0.082 -0.0053 0.082 0.0053
}
geomTransf Linear 1
element nonlinearBeamColumn 1 1 3 5 1 1
element nonlinearBeamColumn 2 2 4 5 1 1

# The chevron: two angles 100 x 100 x 10 in each leg, 30 kg/m. The damper joins its apex to the beam.
element truss 3 1 5 38.4e-4 1 -rho 30.0
element truss 4 2 5 38.4e-4 1 -rho 30.0

# Assumed: 1% of critical damping at the frame's 16.3 rad/s.
rayleigh [expr {2 * 0.01 * 16.3}] 0.0 0.0 0.0
