<!-- Locomotion-v0's own robot: 11 kg, 29 cm tall at the hips, with its knees bent backwards. -->
<mujoco model="quadruped">
  <compiler angle="radian"/>
  <option timestep="0.004" integrator="implicitfast"/>

  <default>
    <geom type="capsule" conaffinity="0" friction="0.8"/>
    <joint axis="0 1 0" armature="0.01" damping="0.1" frictionloss="0.1"/>
    <position kp="30" kv="0.6" forcerange="-25 25" inheritrange="1"/>
    <default class="hip">
      <joint axis="1 0 0" range="-0.7 0.7"/>
      <geom type="cylinder" size="0.04 0.025" zaxis="0 1 0" mass="0.6" contype="0"/>
    </default>
    <default class="thigh">
      <joint range="-0.8 2.6"/>
      <geom size="0.02" fromto="0 0 0 0 0 -0.2" mass="0.6"/>
    </default>
    <default class="shin">
      <joint range="-2.6 -0.5"/>
      <geom size="0.012" fromto="0 0 0 0 0 -0.18" mass="0.15"/>
    </default>
    <default class="foot">
      <geom type="sphere" size="0.022" pos="0 0 -0.2" mass="0.05"/>
    </default>
  </default>

  <worldbody>
    <geom name="floor" type="plane" size="0 0 1" conaffinity="1"/>
    <body name="trunk" pos="0 0 0.45">
      <freejoint/>
      <geom type="box" size="0.2 0.07 0.05" mass="5"/>
      <geom type="box" size="0.035 0.045 0.03" pos="0.235 0 0.025" mass="0.4"/>
      <body name="front_left_hip" pos="0.17 0.07 0" childclass="hip">
        <joint name="front_left_hip"/>
        <geom pos="0 0.025 0"/>
        <body name="front_left_thigh" pos="0 0.06 0" childclass="thigh">
          <joint name="front_left_thigh"/>
          <geom/>
          <body name="front_left_shin" pos="0 0 -0.2" childclass="shin">
            <joint name="front_left_knee"/>
            <geom/>
            <geom name="front_left_foot" class="foot"/>
          </body>
        </body>
      </body>
      <body name="front_right_hip" pos="0.17 -0.07 0" childclass="hip">
        <joint name="front_right_hip"/>
        <geom pos="0 -0.025 0"/>
        <body name="front_right_thigh" pos="0 -0.06 0" childclass="thigh">
          <joint name="front_right_thigh"/>
          <geom/>
          <body name="front_right_shin" pos="0 0 -0.2" childclass="shin">
            <joint name="front_right_knee"/>
            <geom/>
            <geom name="front_right_foot" class="foot"/>
          </body>
        </body>
      </body>
      <body name="back_left_hip" pos="-0.17 0.07 0" childclass="hip">
        <joint name="back_left_hip"/>
        <geom pos="0 0.025 0"/>
        <body name="back_left_thigh" pos="0 0.06 0" childclass="thigh">
          <joint name="back_left_thigh"/>
          <geom/>
          <body name="back_left_shin" pos="0 0 -0.2" childclass="shin">
            <joint name="back_left_knee"/>
            <geom/>
            <geom name="back_left_foot" class="foot"/>
          </body>
        </body>
      </body>
      <body name="back_right_hip" pos="-0.17 -0.07 0" childclass="hip">
        <joint name="back_right_hip"/>
        <geom pos="0 -0.025 0"/>
        <body name="back_right_thigh" pos="0 -0.06 0" childclass="thigh">
          <joint name="back_right_thigh"/>
          <geom/>
          <body name="back_right_shin" pos="0 0 -0.2" childclass="shin">
            <joint name="back_right_knee"/>
            <geom/>
            <geom name="back_right_foot" class="foot"/>
          </body>
        </body>
      </body>
    </body>
  </worldbody>

  <actuator>
    <position joint="front_left_hip"/>
    <position joint="front_left_thigh"/>
    <position joint="front_left_knee"/>
    <position joint="front_right_hip"/>
    <position joint="front_right_thigh"/>
    <position joint="front_right_knee"/>
    <position joint="back_left_hip"/>
    <position joint="back_left_thigh"/>
    <position joint="back_left_knee"/>
    <position joint="back_right_hip"/>
    <position joint="back_right_thigh"/>
    <position joint="back_right_knee"/>
  </actuator>

  <keyframe>
    <key name="home" qpos="0 0 0.294  1 0 0 0  0 0.82 -1.64  0 0.82 -1.64  0 0.82 -1.64  0 0.82 -1.64"/>
  </keyframe>
</mujoco>
