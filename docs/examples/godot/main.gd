## Guards who share one trained controller. R reloads its file.
extends Node

const Chase := preload("res://chase.gd")
const Yard := preload("res://yard.gd")

var chases: Array[Chase] = []

@onready var brain: StampedeBrain = $Brain
@onready var yard: Yard = $Yard
@onready var score: Label = $Score


func _ready() -> void:
	for character in brain.character_count:
		chases.append(Chase.new())


func _physics_process(delta: float) -> void:
	if brain.is_due(delta):
		for character in chases.size():
			chases[character].observe(brain, character)
		brain.decide()
	var caught := 0
	var knocked_down := 0
	for character in chases.size():
		var chase := chases[character]
		chase.step(brain.get_action("turn", character), brain.get_action("effort", character))
		caught += chase.caught
		knocked_down += chase.knocked_down
		yard.show_chase(character, chase)
	score.text = "Intruders caught: %d\nGuards knocked down: %d" % [caught, knocked_down]


func _unhandled_key_input(event: InputEvent) -> void:
	if event.is_pressed() and event.as_text() == "R":
		ResourceLoader.load(brain.controller.resource_path, "", ResourceLoader.CACHE_MODE_REPLACE)
