## Plays the example project from a fixed seed, for the number of ticks after `--`, and prints its
## score. With a path after that, it saves the last picture there.
extends SceneTree


func _initialize() -> void:
	var words := OS.get_cmdline_user_args()
	seed(1)
	var main: Node = load("res://main.tscn").instantiate()
	root.add_child(main)
	for tick in words[0].to_int():
		await physics_frame
	print(main.get_node("Score").text)
	if words.size() > 1:
		await RenderingServer.frame_post_draw
		root.get_texture().get_image().save_png(words[1])
	quit()
