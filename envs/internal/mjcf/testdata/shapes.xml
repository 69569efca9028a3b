<!-- Every shape on the floor, with every condim, orientation and way to have mass. -->
<mujoco>
  <compiler eulerseq="zXy" inertiagrouprange="0 2" settotalmass="9"/>
  <option timestep="0.004" impratio="3" gravity="0.3 -0.2 -9"/>
  <default>
    <geom conaffinity="0" friction="0.7 0.03 0.02" margin="0.002"/>
    <joint armature="0.01" damping="0.2" range="-50 40"/>
    <motor ctrlrange="-1 1" gear="3"/>
    <default class="tilted">
      <geom euler="10 20 30" size="0.04 0.06 0.05" solmix="3" solref="0.03"/>
      <default class="heavy">
        <geom density="2500" size="0.05" priority="1" solimp="0.5 0.9 0.01 0.3 3"/>
      </default>
    </default>
  </default>
  <worldbody>
    <geom type="plane" size="0 0 1" pos="1 2 -0.05" euler="25 0 0" conaffinity="1" friction="0.4" gap="0.01"/>
    <site name="origin" pos="1 2 3"/>
    <frame pos="0 0 0.1" axisangle="1 2 3 20">
      <body name="trunk" pos="0 0.1 0.05" xyaxes="1 0.1 0 0 1 0.2">
        <joint type="free" limited="false"/>
        <geom type="box" size="0.12 0.08 0.04" mass="3"/>
        <geom type="sphere" size="0.05" pos="0 0 0.06" group="3" condim="1"/>
        <body name="front" pos="0.15 0 0" zaxis="0.3 0 1" childclass="tilted">
          <joint name="front" axis="0 1 0" ref="10" springref="-5" stiffness="2"/>
          <geom type="cylinder" pos="0.08 0 0" quat="0 1 0 0" condim="4"/>
          <frame pos="0.1 0 0" euler="0 15 40" childclass="heavy">
            <geom type="ellipsoid" pos="0.08 0 0" condim="6"/>
            <site name="nose" type="capsule" fromto="0 0 0 0.2 0.1 0"/>
          </frame>
        </body>
        <body name="back" pos="-0.15 0 0" quat="2 0.2 0 0.4">
          <inertial pos="-0.05 0.01 0" mass="0.8" fullinertia="0.004 0.005 0.006 0.001 -0.0005 0.0002"/>
          <frame pos="0.01 0 0.02" zaxis="0 1 1">
            <joint name="back" axis="1 0 0" pos="0 0.01 0" frictionloss="0.3" margin="0.02"/>
          </frame>
          <geom type="box" fromto="0 0 0 -0.15 0.03 -0.02" size="0.03" condim="6"/>
          <body name="tail" pos="-0.15 0 0">
            <inertial pos="0 0 0" mass="0.3" diaginertia="0.001 0.0015 0.002" euler="30 0 60"/>
            <joint name="tail" type="slide" axis="1 0 1" range="-0.03 0.02" solreflimit="-2000 -60"/>
            <geom type="capsule" fromto="0 0 0 -0.1 0 0" size="0.025" condim="4" solref="-3000 -80"/>
          </body>
        </body>
      </body>
    </frame>
  </worldbody>
  <actuator>
    <motor joint="tail" gear="-8"/>
    <motor joint="front"/>
    <motor jointinparent="back" ctrllimited="false"/>
  </actuator>
  <keyframe>
    <key name="short" qpos="0 0 0.12 2 0 0.2 0 0.1"/>
  </keyframe>
</mujoco>
