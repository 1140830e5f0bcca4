## Makes the scene of docs/guide/godot.md, whose script is res://guide.gd, with an intruder who
## stands out of sight. It prints how near the guard comes in a minute.
extends SceneTree


func _initialize() -> void:
	Engine.physics_ticks_per_second = 60
	var intruder := Node2D.new()
	intruder.position = Vector2(-180, 160)
	var guard: Node2D = load("res://guide.gd").new()
	guard.set("intruder", intruder)
	var brain := StampedeBrain.new()
	brain.name = "StampedeBrain"
	brain.controller = load("res://guard.h5")
	guard.add_child(brain)
	root.add_child(intruder)
	root.add_child(guard)
	var nearest := INF
	for tick in 3600:
		await physics_frame
		nearest = minf(nearest, guard.position.distance_to(intruder.position))
	print("nearest: ", nearest / guard.get("PIXELS_PER_M"))
	quit()
