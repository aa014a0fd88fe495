<scene><track model="main.spm" x="0" y="0" z="0"></track>
<lod><group name="g"><static-object lod_distance="50" model="prop.spm"/></group></lod>
<object type="animation" lod_instance="true" lod_group="g" xyz="1 2 3" hpr="10 20 30" scale="1 2 -1" if="isNotCTF"/>
<library name="post" xyz="4 0 0" scale="2 1 1"/><library name="post" hpr="0 90 0"/>
<light xyz="0 3 0" energy="2" distance="12" color="255 9 0"/>
<sun xyz="1 2 3" sun-diffuse="255 255 255" ambient="9 9 9"/>
<sky-box texture="a.png b.jpg c.jpg a.png a.png a.png" sh-texture="a.png a.png a.png a.png a.png a.png"/>
<default-start karts-per-row="2" forwards-distance="1.5"/><start x="1" y="2" z="3" h="90"/>
</scene>