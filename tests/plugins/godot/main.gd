## Runs the check that the command line names, in a game.
extends Node

const Checks := preload("res://checks.gd")


func _ready() -> void:
	var words := OS.get_cmdline_user_args()
	Checks.new().callv(words[0], [$Brain] + Array(words.slice(1)))
	get_tree().quit()
