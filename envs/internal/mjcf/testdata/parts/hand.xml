<mujoco>
  <body name="hand" pos="0 0.04 -0.25">
    <inertial pos="0.02 0 0" mass="0.2" diaginertia="0.0002 0.0002 0.002"/>
    <joint name="wrist" limited="false" actuatorfrcrange="-2 2"/>
    <body name="finger" pos="0.03 0 -0.02">
      <joint name="finger" type="slide" range="-0.02 0.02" damping="3"/>
    </body>
  </body>
</mujoco>
