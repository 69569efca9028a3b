<!-- The shapes on a floor whose cones of friction are elliptic. -->
<mujoco>
  <include file="shapes.xml"/>
  <option cone="elliptic" impratio="50"/>
</mujoco>
