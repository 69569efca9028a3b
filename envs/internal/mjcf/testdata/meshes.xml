<!-- A chain that has its mass from meshes, and stands on primitives that are fitted to them. -->
<mujoco>
  <compiler meshdir="meshes" inertiafromgeom="true"/>
  <default>
    <geom type="mesh" contype="0" conaffinity="0"/>
    <joint armature="0.01" damping="0.1"/>
    <mesh scale="0.1 0.12 0.08"/>
  </default>
  <asset>
    <mesh file="notched.obj"/>
    <mesh name="exact" file="notched.obj" inertia="exact" scale="0.1 -0.1 0.1"/>
    <mesh name="convex" file="notched.obj" inertia="convex" refpos="0.3 0 0.1" refquat="3 1 0 1"/>
    <mesh name="shell" file="notched.obj" inertia="shell"/>
    <mesh file="wedge.stl"/>
    <mesh name="points" vertex="0 0 0  1 0 0  0 2 0  0 0 3  1 1 1  0.2 0.2 0.2  -1 0.5 0.5"/>
    <mesh name="faces" vertex="0 0 0  2 0 0  0 1 0  0 0 1" face="0 2 1  0 1 3  0 3 2  1 2 3"/>
  </asset>
  <worldbody>
    <geom type="plane" size="0 0 1" conaffinity="1"/>
    <body pos="0 0 0.2">
      <freejoint/>
      <inertial pos="0 0 0" mass="100" diaginertia="1 1 1"/>
      <geom mesh="notched" euler="10 20 30"/>
      <geom type="box" mesh="wedge" contype="1" fitscale="1.2"/>
      <body pos="0.3 0 0">
        <joint name="first" axis="0 1 0"/>
        <geom mesh="exact" pos="0 0.1 0"/>
        <geom type="capsule" mesh="points" contype="1"/>
        <body><geom mesh="convex" mass="0.5"/></body>
        <body><geom mesh="shell" density="5"/></body>
        <body><geom mesh="wedge"/></body>
        <body><geom mesh="points"/></body>
        <body><geom mesh="faces"/></body>
      </body>
    </body>
  </worldbody>
  <actuator>
    <motor joint="first" ctrlrange="-3 3"/>
  </actuator>
</mujoco>
