## A guard or an intruder, with its stamina above it and its footprints behind.
extends Node3D

const Chase := preload("res://chase.gd")
const Shapes := preload("res://shapes.gd")
const FOOTPRINTS := 14

var gauge: MeshInstance3D
var footprints: Array[MeshInstance3D] = []


func _init(is_guard: bool) -> void:
	var coat := Color(0.2, 0.45, 0.95) if is_guard else Color(0.95, 0.25, 0.15)
	Shapes.add(self, Shapes.cone(0.3, 0.62, 1.4), coat, Vector3(0, 0.7, 0))
	Shapes.add(self, Shapes.ball(0.38), Color(0.95, 0.75, 0.6), Vector3(0, 1.7, 0))
	if is_guard:
		Shapes.add(self, Shapes.cone(0.12, 0.55, 0.35), Color.SILVER, Vector3(0, 2.05, 0))
		Shapes.add(self, Shapes.cone(0, 0.07, 3), Color.SILVER, Vector3(0.2, 1.5, 0.65))
		Shapes.glowing(Shapes.add(self, Shapes.ball(0.2), Color.LEMON_CHIFFON, Vector3(1, 1, -0.3)))
		Shapes.light(self, Color(1, 0.85, 0.55), 3.5, 7, Vector3(1.6, 2, -0.3))
	else:
		Shapes.add(self, Shapes.cone(0, 0.46, 0.9), coat, Vector3(-0.1, 2.15, 0))
		Shapes.add(self, Shapes.ball(0.45), Color.BURLYWOOD, Vector3(-0.6, 1.1, 0))
	gauge = Shapes.glowing(Shapes.add(self, BoxMesh.new(), Color.PALE_GREEN, Vector3(0, 3.2, 0)))
	for i in FOOTPRINTS:
		var mark := Shapes.add(self, Shapes.cone(0.16, 0.16, 0.02), coat, Vector3.ZERO)
		mark.top_level = true
		mark.physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF
		footprints.append(Shapes.glowing(mark))


func follow(body: Chase.Body) -> void:
	var at := Vector3(body.at.x, 0, body.at.y)
	var has_jumped := at.distance_to(position) > 2.0
	position = at
	rotation.y = -body.facing.angle()
	gauge.global_basis = Basis.from_scale(Vector3(0.05 + 1.6 * body.stamina, 0.14, 0.14))
	footprints.push_back(footprints.pop_front())
	for i in FOOTPRINTS:
		footprints[i].scale = Vector3.ONE * (i + 4) / FOOTPRINTS
		if has_jumped or i == FOOTPRINTS - 1:
			footprints[i].position = at
	if has_jumped:
		reset_physics_interpolation()
