# A nine-storey shear building with bilinear storeys, in m, N, kg and s. Seam fills in the double
# braces.
model basic -ndm 1 -ndf 1

set masses {10.1e5 9.89e5 9.89e5 9.89e5 9.89e5 9.89e5 9.89e5 9.89e5 10.7e5}
set stiffnesses {3.1681e8 3.0604e8 2.8943e8 2.8060e8 2.7540e8 2.7008e8 2.6374e8 2.5824e8 2.5279e8}
set yieldDrifts {0.035 0.018 0.019 0.019 0.020 0.020 0.021 0.021 0.022}

node 0 0.0
fix 0 1
set floor 0
foreach mass $masses k $stiffnesses drift $yieldDrifts {
  incr floor
  node $floor 0.0 -mass $mass
  uniaxialMaterial Steel01 $floor [expr {$k * $drift}] $k 0.1
  element zeroLength $floor [expr {$floor - 1}] $floor -mat $floor -dir 1 -doRayleigh 1
}
rayleigh 0.0835654 0.0 0.00364183 0.0

timeSeries Path 1 -dt {{step}} -useLast -values {
{{ground_acceleration ux}}
}
pattern UniformExcitation 1 1 -accel 1

timeSeries Path 2 -dt {{step}} -useLast -values {
{{force roof ux}}
}
pattern Plain 2 2 {
  load 9 1.0
}

foreach response {disp vel accel} {
  recorder Node -file roof_$response.out -precision 15 -time -node 9 -dof 1 $response
}

constraints Plain
numberer Plain
system BandSPD
test NormDispIncr 1e-12 50
algorithm Newton
integrator Newmark 0.5 0.25
analysis Transient
analyze {{steps}} {{step}}
wipe
