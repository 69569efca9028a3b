<mujocoinclude>
  <body name="upper arm">
    <joint name="shoulder" ref="0.2" actuatorfrcrange="-9 7"/>
    <geom type="capsule" fromto="0 0 0 0.05 0 -0.3"/>
    <body name="forearm" pos="0.05 0 -0.3">
      <joint name="elbow" axis="1 1 0" frictionloss="0.2" solreffriction="0.03 1" solimpfriction="0.8 0.9"/>
      <joint name="twist" axis="0 0 1" springdamper="0.1 0.5"/>
      <geom type="cylinder" fromto="0 0 0 0 0.04 -0.25"/>
      <include file="hand.xml"/>
    </body>
  </body>
</mujocoinclude>
