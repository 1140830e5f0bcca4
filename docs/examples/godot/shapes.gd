## Everything in the picture is made of these.
extends RefCounted


static func add(parent: Node3D, mesh: PrimitiveMesh, colour: Color, at: Vector3) -> MeshInstance3D:
	var material := StandardMaterial3D.new()
	material.albedo_color = colour
	var part := MeshInstance3D.new()
	part.mesh = mesh
	part.material_override = material
	part.position = at
	parent.add_child(part)
	return part


static func glowing(part: MeshInstance3D) -> MeshInstance3D:
	var material: StandardMaterial3D = part.material_override
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	part.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	return part


static func cone(top: float, bottom: float, height: float, sides: int = 12) -> CylinderMesh:
	var mesh := CylinderMesh.new()
	mesh.top_radius = top
	mesh.bottom_radius = bottom
	mesh.height = height
	mesh.radial_segments = sides
	return mesh


static func ball(radius: float, sides: int = 12) -> SphereMesh:
	var mesh := SphereMesh.new()
	mesh.radius = radius
	mesh.height = 2.0 * radius
	mesh.radial_segments = sides
	mesh.rings = sides >> 1
	return mesh


static func light(parent: Node3D, colour: Color, energy: float, reach: float, at: Vector3) -> void:
	var lamp := OmniLight3D.new()
	lamp.light_color = colour
	lamp.light_energy = energy
	lamp.omni_range = reach
	lamp.position = at
	parent.add_child(lamp)
