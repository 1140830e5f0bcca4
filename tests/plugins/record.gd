## Misuses recorders, for check_rocket.py.
extends SceneTree


func _init() -> void:
	var recorder := StampedeRecorder.new()
	recorder.add(0, 0, [0.5], [1.0])
	print("over: ", recorder.open("res://play.csv", ["a"], ["b"], 0.0))
	recorder.open("res://short.csv", ["a"], ["b"], 0.0)
	for tick in 3:
		recorder.add(0, tick, [0.5, 0.5], [1.0])
	print("closed: ", recorder.close())
	recorder.open("res://freed.csv", ["a"], ["b"], 0.0)
	recorder.add(7, 8, [0.5], [-2.0], 1)
	quit()
