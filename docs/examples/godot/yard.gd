## The picture: a clearing at night, with a fire at the post.
extends Node3D

const Chase := preload("res://chase.gd")
const Figure := preload("res://figure.gd")
const Shapes := preload("res://shapes.gd")

var figures: Array[Figure] = []


func _ready() -> void:
	add_night()
	Shapes.add(self, Shapes.cone(90, 90, 0.1), Color(0.2, 0.32, 0.22), Vector3(0, -0.2, 0))
	Shapes.add(self, Shapes.cone(20, 20, 0.1, 40), Color(0.36, 0.44, 0.28), Vector3(0, -0.06, 0))
	Shapes.glowing(Shapes.add(self, Shapes.cone(0, 0.6, 1.6, 6), Color.ORANGE, Vector3(0, 0.8, 0)))
	Shapes.light(self, Color(1, 0.55, 0.2), 5, 10, Vector3(0, 2, 0))
	for i in 9:
		var stone := Vector3(1.1, 0.1, 0).rotated(Vector3.UP, i * TAU / 9)
		Shapes.add(self, Shapes.ball(0.3, 6), Color.GRAY, stone)
	for i in 170:
		add_tree(Vector3(randf_range(23, 42), 0, 0).rotated(Vector3.UP, randf() * TAU))


func add_night() -> void:
	var camera := Camera3D.new()
	camera.fov = 36
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color(0.25, 0.3, 0.5)
	add_child(camera)
	camera.look_at_from_position(Vector3(0, 27, 33), Vector3(0, 0, 1.5))
	var moon := DirectionalLight3D.new()
	moon.light_color = Color(0.55, 0.65, 1)
	moon.light_energy = 0.3
	moon.shadow_enabled = true
	moon.rotation_degrees = Vector3(-45, -50, 0)
	add_child(moon)


func add_tree(at: Vector3) -> void:
	if at.z > 14.0:
		return  # it would hide the yard
	var size := randf_range(0.8, 1.4)
	var green := Color(0.12, randf_range(0.35, 0.5), 0.28)
	for tier in 3:
		var crown := Shapes.cone(0, (2.0 - 0.45 * tier) * size, 2.4 * size, 7)
		Shapes.add(self, crown, green, at + Vector3.UP * (1.5 + 1.2 * tier) * size)


func show_chase(number: int, chase: Chase) -> void:
	while figures.size() < 2 * number + 2:
		figures.append(Figure.new(figures.size() % 2 == 0))
		add_child(figures.back())
	figures[2 * number].follow(chase.guard)
	figures[2 * number + 1].follow(chase.intruder)
