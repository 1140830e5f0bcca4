## Flies rockets to the dock, one after another. These may follow `--` on Godot's command line:
## record=FILE.csv, controller=FILE.h5 and episodes=N. With no controller, the arrow keys steer; or,
## with no window, a pilot who wiggles the stick at random.
extends Node2D

const Rocket := preload("res://rocket.gd")
const ROCKET_SCENE := preload("res://rocket.tscn")
const MAX_TICKS := 240
const HOLD_TICKS := 30

var options: Dictionary[String, String] = {"episodes": "200"}
var recorder: StampedeRecorder
var rocket: Rocket
var stick: PackedFloat32Array = [0.0, 0.0]
var episode := 0
var tick := 0
var held_ticks := 0
var docked := 0

@onready var brain: StampedeBrain = $Brain


func _ready() -> void:
	for word in OS.get_cmdline_user_args():
		options[word.get_slice("=", 0)] = word.substr(word.find("=") + 1)
	if "controller" in options:
		brain.controller = load(options["controller"])
	if "record" in options:
		recorder = StampedeRecorder.new()
		var tick_s := 1.0 / Engine.physics_ticks_per_second
		if not recorder.open(options["record"], Rocket.SENSES, Rocket.ACTIONS, tick_s):
			finish()
	seed(1)
	launch()


func _physics_process(_delta: float) -> void:
	held_ticks = held_ticks + 1 if rocket.is_at_dock() else 0
	if held_ticks == HOLD_TICKS or rocket.is_lost() or tick == MAX_TICKS:
		docked += int(held_ticks == HOLD_TICKS)
		episode += 1
		rocket.free()
		if episode == int(options["episodes"]):
			finish()
			return
		launch()
	var senses := rocket.senses()
	var actions := decide(senses)
	if recorder:
		recorder.add(episode, tick, senses, actions)
	rocket.steer(actions)
	tick += 1


func launch() -> void:
	rocket = ROCKET_SCENE.instantiate()
	rocket.position = Vector2.from_angle(randf() * TAU) * randf_range(3, 6) * Rocket.METRE
	rocket.linear_velocity = Vector2(randf_range(-2, 2), randf_range(-2, 2)) * Rocket.METRE
	rocket.rotation = randf_range(-0.5, 0.5)
	add_child(rocket)
	tick = 0
	held_ticks = 0


func decide(senses: PackedFloat32Array) -> PackedFloat32Array:
	if brain.controller:
		for i in senses.size():
			brain.set_sense(Rocket.SENSES[i], senses[i])
		brain.decide()
		return [brain.get_action("throttle"), brain.get_action("turn")]
	if DisplayServer.get_name() != "headless":
		return [Input.get_action_strength("ui_up"), Input.get_axis("ui_left", "ui_right")]
	if tick % 6 == 0:
		stick = [randf_range(0.1, 1), randf_range(-1, 1)]
	return stick


func finish() -> void:
	set_physics_process(false)
	print("docked: %d of %d" % [docked, episode])
	get_tree().quit(1 if recorder and not recorder.close() else 0)
