## What check_godot.py asks of the add-on. Each check gets the scene's brain, and prints or saves
## what it sees.
@tool
extends RefCounted

## A block of eight, which is vectorised, and some that are not.
const CHARACTERS := 11


## FOLDER/CONTROLLER holds a file of floats for each sense, and gets one for each action. Every
## character lives through those senses, each one decision later than the last.
func act(_scene_brain: StampedeBrain, folder: String) -> void:
	for name in DirAccess.get_directories_at(folder):
		var brain := StampedeBrain.new()
		brain.controller = load("res://%s.h5" % name)
		brain.character_count = CHARACTERS
		var senses: Dictionary[String, PackedFloat32Array] = {}
		for sense in brain.controller.get_sense_names():
			var path := folder.path_join(name).path_join(sense + ".sense")
			senses[sense] = FileAccess.get_file_as_bytes(path).to_float32_array()
		var actions := live(brain, senses)
		for action in actions:
			var path := folder.path_join(name).path_join(action + ".action")
			FileAccess.open(path, FileAccess.WRITE).store_buffer(actions[action].to_byte_array())
		brain.free()


func live(
	brain: StampedeBrain, senses: Dictionary[String, PackedFloat32Array]
) -> Dictionary[String, PackedFloat32Array]:
	var actions: Dictionary[String, PackedFloat32Array] = {}
	for action in brain.controller.get_action_names():
		actions[action] = PackedFloat32Array()
	for step: int in senses.values()[0].size():
		if step < CHARACTERS:
			brain.reset(step)
		for sense in senses:
			var values := PackedFloat32Array()
			for character in CHARACTERS:
				values.append(senses[sense][step - character])
				if step % 2 == 0:
					brain.set_sense(sense, values[character], character)
			if step % 2 == 1:
				brain.set_senses(sense, values)
		brain.decide()
		for action in actions:
			var values := brain.get_actions(action)
			values[step % CHARACTERS] = brain.get_action(action, step % CHARACTERS)
			actions[action].append_array(values)
	return actions


func set_all(brain: StampedeBrain, but: String = "") -> void:
	for sense in brain.controller.get_sense_names():
		for character in brain.character_count:
			brain.set_sense(sense if sense != but else "sped", 0.25 + character, character)


func remember(brain: StampedeBrain) -> void:
	var words := PackedFloat32Array([0.5, -0.25, 1.0])
	brain.set_memory(words, 2)
	brain.character_count = 500
	print("grown: ", brain.get_memory(2) == words and brain.get_memory(499).count(0.0) == 3)
	var copy: StampedeBrain = brain.duplicate()
	print("copied: ", copy.controller == brain.controller and copy.character_count == 500)
	copy.free()
	brain.reset(2)
	print("reset: ", brain.get_memory(2).count(0.0) == 3)
	brain.set_memory(words)
	var first := brain.controller
	var racer: StampedeController = load("res://racer.h5")
	brain.controller = racer
	set_all(brain)
	brain.controller = load("res://relu.h5")
	brain.decide()  # with the senses that were set for another controller
	brain.controller = racer
	brain.decide()
	print("state: ", brain.get_state_name() != "")
	brain.controller = first
	print("swapped: ", brain.get_memory().count(0.0) == 3)
	var count := first.get_reference_count()
	fetch_controller(brain)
	print("counted: ", first.get_reference_count() == count)


## In a function of its own, whose temporary references end with it.
func fetch_controller(brain: StampedeBrain) -> void:
	for i in 3:
		brain.call("get_controller")
		brain.get_controller()


func keep_time(brain: StampedeBrain, seconds: String) -> void:
	brain.controller = load("res://moody.h5")
	for rate: int in [30, 144]:
		var decisions := 0
		for frame in rate * seconds.to_int():
			decisions += int(brain.is_due(1.0 / rate))
		print("at %d: %d" % [rate, decisions])


## A file that is damaged leaves the controller as it was, and a good one replaces it.
func reload(brain: StampedeBrain, path: String) -> void:
	DirAccess.copy_absolute("res://relu.h5", path)
	brain.controller = load(path)
	FileAccess.open(path, FileAccess.WRITE).store_string("not a controller")
	ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_REPLACE)
	print("damaged: ", brain.controller.get_kind())
	DirAccess.copy_absolute("res://table.h5", path)
	ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_REPLACE)
	print("mended: ", brain.controller.get_kind())


## Makes a mistake in every frame of a short game.
func blunder(brain: StampedeBrain, mistake: String) -> void:
	if mistake.ends_with(".h5"):
		brain.controller = load(mistake)
	for frame in 3:
		set_all(brain, "speed_mps" if mistake == "misspelt sense" else "")
		match mistake:
			"misspelt action":
				brain.get_actions("throttle")
			"no such character":
				brain.set_sense("speed_mps", 1, 3 + frame)
				brain.get_action("acceleration_mps2", -1)
			"short list":
				brain.set_senses("speed_mps", [1, 2])
			"short memory":
				brain.set_memory([1])
			"negative count":
				brain.character_count = -1
			"new character":
				brain.character_count += 1
			"other resource":
				brain.set("controller", Gradient.new())
		var controller := brain.controller
		if mistake == "no controller":
			brain.controller = null
		brain.is_due(0.1)
		brain.decide()
		brain.get_action("acceleration_mps2")
		brain.get_state_name()
		brain.controller = controller
	print("survived: true")


## Milliseconds for 1,000 characters' senses, decision and actions: the median of 200 frames.
func bench(brain: StampedeBrain, path: String) -> void:
	brain.controller = load(path)
	brain.character_count = 1000
	var senses: Array[StringName] = []
	senses.assign(Array(brain.controller.get_sense_names()))
	var actions: Array[StringName] = []
	actions.assign(Array(brain.controller.get_action_names()))
	var values := PackedFloat32Array()
	for character in 1000:
		values.append(randf())
	for together: bool in [true, false]:
		var times: Array[int] = []
		for frame in 200:
			var start := Time.get_ticks_usec()
			if together:
				decide_together(brain, senses, actions, values)
			else:
				decide_one_by_one(brain, senses, actions, values)
			times.append(Time.get_ticks_usec() - start)
		times.sort()
		print("arrays: " if together else "single values: ", times[100] / 1000.0)


func decide_together(
	brain: StampedeBrain,
	senses: Array[StringName],
	actions: Array[StringName],
	values: PackedFloat32Array
) -> void:
	for sense in senses:
		brain.set_senses(sense, values)
	brain.decide()
	for action in actions:
		brain.get_actions(action)


func decide_one_by_one(
	brain: StampedeBrain,
	senses: Array[StringName],
	actions: Array[StringName],
	values: PackedFloat32Array
) -> void:
	for sense in senses:
		for character in values.size():
			brain.set_sense(sense, values[character], character)
	brain.decide()
	for action in actions:
		for character in values.size():
			brain.get_action(action, character)
