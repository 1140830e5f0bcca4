@tool
extends EditorPlugin

const Checks := preload("res://checks.gd")


func _enter_tree() -> void:
	if not OS.get_cmdline_user_args().is_empty():
		check.call_deferred(OS.get_cmdline_user_args()[0])


## Acts with every controller, and then changes the file of a scene's brain, as an export would.
func check(folder: String) -> void:
	var files := EditorInterface.get_resource_filesystem()
	await files.sources_changed
	var scene: Node = load("res://main.tscn").instantiate()
	var brain: StampedeBrain = scene.get_node("Brain")
	Checks.new().act(brain, folder)
	print("type: ", files.get_file_type("res://mindful.h5"))
	print("before: ", brain.controller.get_kind())
	DirAccess.copy_absolute("res://grid.h5", "res://mindful.h5")
	files.scan_sources()
	await brain.controller.changed
	print("after: ", brain.controller.get_kind())
	scene.free()
	await get_tree().process_frame
	get_tree().quit()
