<!-- A pendulum that loses most of its forces to flags. -->
<mujoco>
  <option timestep="0.004">
    <flag eulerdamp="disable" filterparent="disable" spring="disable" limit="disable" frictionloss="disable"
          clampctrl="disable" gravity="disable" energy="enable"/>
  </option>
  <default>
    <joint axis="0 1 0" range="-10 10" stiffness="5" damping="0.1" frictionloss="1" armature="0.01"/>
    <geom type="capsule" size="0.03" condim="1"/>
  </default>
  <worldbody>
    <body>
      <joint name="top"/>
      <geom fromto="0 0 0 0 0 -0.3"/>
      <body pos="0 0.01 -0.3">
        <joint name="bottom"/>
        <geom fromto="0.07 0 0 0.1 0 0.25"/>
      </body>
    </body>
  </worldbody>
  <actuator>
    <motor joint="top" ctrlrange="-1 1" gear="3"/>
    <position joint="bottom" ctrlrange="-0.8 0.8" kp="6" kv="0.1"/>
  </actuator>
</mujoco>
