## A rigid body that Godot's own physics moves. Its senses are in metres, with y up.
extends RigidBody2D

const SENSES: PackedStringArray = ["x_m", "y_m", "x_mps", "y_mps", "tilt_rad", "spin_radps"]
const ACTIONS: PackedStringArray = ["throttle", "turn"]
const METRE := 64.0
const ENGINE := 5200.0
const THRUSTERS := 26000.0


func senses() -> PackedFloat32Array:
	var at := position / METRE
	var velocity := linear_velocity / METRE
	return [at.x, -at.y, velocity.x, -velocity.y, rotation, angular_velocity]


func steer(actions: PackedFloat32Array) -> void:
	apply_central_force(Vector2.UP.rotated(rotation) * ENGINE * actions[0])
	apply_torque(THRUSTERS * actions[1])


func is_at_dock() -> bool:
	return position.length() < 0.25 * METRE


func is_lost() -> bool:
	return position.length() > 10.0 * METRE or absf(rotation) > 1.5
