## One guard and the intruder whom it hunts: the rules of configs/chase.c, in GDScript.
extends RefCounted

const TICK_S := 0.1
const GUARD_MPS := 6.0
const INTRUDER_MPS := 4.0
const TURN_RADPS := 4.0
const WALK := 0.4
const SECOND_WIND := 0.3
const RECOVERY_S := 5.0
const REACH_M := 1.5
const YARD_M := 16.0
const SIGHT_M := 10.0
const ALARM_M := 4.0
const GUARD_ENDURANCE_S := 6.0
const INTRUDER_ENDURANCE_S := 2.0

var guard := Body.new()
var intruder := Body.new()
var hideout: Vector2
var winded := false
var caught := 0
var knocked_down := 0


class Body:
	var at := Vector2.ZERO  # the post is at (0, 0)
	var facing := Vector2.from_angle(randf() * TAU)
	var stamina := 1.0

	func run(effort: float, sprint_mps: float, endurance_s: float) -> void:
		at += facing * sprint_mps * effort * (0.4 + 0.6 * stamina) * TICK_S
		var gain := (WALK - effort) * TICK_S / (endurance_s if effort > WALK else RECOVERY_S)
		stamina = clampf(stamina + gain, 0.0, 1.0)


func _init() -> void:
	hide_intruder()


func hide_intruder() -> void:
	hideout = Vector2.from_angle(randf() * TAU) * randf_range(0.5 * YARD_M, YARD_M)
	intruder.at = hideout
	intruder.stamina = 1.0


func gap_m() -> float:
	return guard.at.distance_to(intruder.at)


## As stampede_observe.
func observe(brain: StampedeBrain, character: int) -> void:
	var seen := gap_m() < SIGHT_M
	var bearing := guard.facing.angle_to(intruder.at - guard.at)
	brain.set_sense("seen", float(seen), character)
	brain.set_sense("intruder_m", minf(gap_m(), SIGHT_M), character)
	brain.set_sense("intruder_rad", bearing if seen else 0.0, character)
	brain.set_sense("post_m", guard.at.length(), character)
	brain.set_sense("post_rad", guard.facing.angle_to(-guard.at), character)
	brain.set_sense("stamina", guard.stamina, character)
	brain.set_sense("winded", float(winded), character)


## As stampede_step, but the watch never ends.
func step(turn: float, effort: float) -> void:
	guard.facing = guard.facing.rotated(turn * TURN_RADPS * TICK_S)
	guard.run(effort, GUARD_MPS, GUARD_ENDURANCE_S)
	winded = guard.stamina < SECOND_WIND if winded else guard.stamina <= 0.0
	move_intruder()
	if gap_m() <= REACH_M:
		knocked_down += int(winded)
		caught += int(not winded)
		hide_intruder()


## It attacks, bolts, or creeps back to its hideout and lies low.
func move_intruder() -> void:
	var way := hideout - intruder.at
	var effort := 0.2 if way.length() > 1.0 else 0.0
	if winded and gap_m() < SIGHT_M:
		way = guard.at - intruder.at
		effort = 0.5
	elif gap_m() < ALARM_M:
		way = intruder.at - guard.at
		effort = 1.0
	if effort > 0.0:
		intruder.facing = way.normalized()
	intruder.run(effort, INTRUDER_MPS, INTRUDER_ENDURANCE_S)
