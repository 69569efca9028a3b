<mujocoinclude>
  <default>
    <default class="arm">
      <geom contype="0" conaffinity="0" size="0.03"/>
      <joint axis="0 1 0" range="-1 1.4" damping="0.05" armature="0.004"/>
    </default>
    <default class="servo">
      <position kp="20" dampratio="0.8" inheritrange="0.9"/>
    </default>
  </default>
</mujocoinclude>
