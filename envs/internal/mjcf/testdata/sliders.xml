<!-- Bodies on slides in a fluid. MuJoCo softens the constraints of only the first by its mass alone. -->
<mujoco>
  <option timestep="0.004" density="800" wind="0 1 0.5"/>
  <default>
    <joint type="slide" range="-0.02 0.02" armature="0.5" frictionloss="0.5"/>
    <geom size="0.06" contype="0" conaffinity="0"/>
  </default>
  <worldbody>
    <body>
      <joint axis="0 0 1"/>
      <geom/>
    </body>
    <body>
      <joint axis="0 1 1"/>
      <geom/>
    </body>
    <body>
      <joint axis="0 0 1"/>
      <joint axis="1 0 0" limited="false"/>
      <geom pos="0.1 0.05 -0.07"/>
      <geom size="0.04"/>
    </body>
  </worldbody>
</mujoco>
