<!-- Every kind of actuator, on an arm that hangs from a fixed base. -->
<mujoco>
  <compiler angle="radian" boundmass="0.05" boundinertia="1e-4" balanceinertia="true"/>
  <option timestep="0.005" integrator="implicitfast" actuatorgroupdisable="2"/>
  <include file="parts/classes.xml"/>
  <worldbody>
    <body name="base" pos="0 0 1" euler="0.2 0 0.3" childclass="arm">
      <geom size="0.05"/>
      <include file="parts/arm.xml"/>
    </body>
  </worldbody>
  <tendon>
    <fixed name="slack"><joint joint="shoulder" coef="1"/><joint joint="elbow" coef="-1"/></fixed>
  </tendon>
  <equality>
    <joint joint1="shoulder" joint2="elbow" active="false"/>
  </equality>
  <actuator>
    <position joint="shoulder" class="servo" gear="1.5"/>
    <position joint="elbow" class="servo" kp="12" kv="0.7" forcerange="-3 4"/>
    <velocity joint="wrist" kv="0.4" ctrlrange="-5 5" gear="2" armature="0.002" damping="0.01"/>
    <general joint="wrist" gainprm="0.5" biastype="affine" biasprm="0.1 -0.8 -0.05" ctrlrange="-1 2"/>
    <motor joint="finger" class="servo" ctrlrange="-2 2"/>
    <motor joint="finger" group="2" gear="50" ctrlrange="-1 1"/>
  </actuator>
  <sensor>
    <jointpos joint="elbow"/>
  </sensor>
</mujoco>
