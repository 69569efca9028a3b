<!-- A chain that folds onto itself in a wind, with filters, pairs and exclusions. -->
<mujoco>
  <option timestep="0.004" integrator="RK4" density="30" viscosity="0.2" wind="1 0.5 0"/>
  <default>
    <geom type="capsule" size="0.04" friction="0.6"/>
    <joint armature="0.02" damping="0.1" stiffness="3" springref="140"/>
    <motor ctrlrange="-1 1" gear="4"/>
    <pair solref="0.015 0.9" margin="0.003"/>
  </default>
  <worldbody>
    <geom name="floor" type="plane" size="0 0 1" condim="1"/>
    <body name="a" pos="0 0 0.1">
      <freejoint/>
      <geom name="a" fromto="-0.1 0 0 0.25 0 0"/>
      <geom name="knob" type="sphere" size="0.05" pos="0.05 0.04 0.03" contype="2" conaffinity="2" priority="-1"/>
      <body name="b" pos="0.25 0 0">
        <joint name="b" axis="0 0.2 1"/>
        <geom name="b" fromto="0 0 0 0.2 0 0" condim="1"/>
        <body name="c" pos="0.2 0 0">
          <joint name="c" axis="0.1 0 1"/>
          <geom name="c" fromto="0 0 0 0.22 0 0" contype="3" solmix="0" solimp="0.7 0.9 0.004"/>
          <body name="d" pos="0.22 0 0">
            <joint name="d" axis="0 1 1" springref="60"/>
            <geom name="d" fromto="0 0 0 0.15 0 0" condim="1"/>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
  <contact>
    <exclude body1="d" body2="b"/>
    <exclude body1="world" body2="b"/>
    <pair geom1="knob" geom2="floor" condim="4" friction="0.3 0.3 0.05"/>
    <pair geom1="d" geom2="a" friction="0.2 0.2"/>
  </contact>
  <actuator>
    <motor joint="b"/>
    <motor joint="c"/>
    <motor joint="d"/>
  </actuator>
</mujoco>
