"""Stable-Baselines3's PPO on Gymnasium's CartPole. Takes a task, a seed, a case of ppo_settings,
`solve` or `rate`, and a count of PyTorch's threads."""

import sys
from typing import Any

import gym_episodes
import gymnasium
import numpy
import ppo_settings as shared
import torch
from referee import Referee
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import DummyVecEnv

RANGES = numpy.array(shared.SENSE_RANGES, numpy.float32)


def main(task: str, seed: str, name: str, goal: str, threads: str) -> None:
    case = shared.CASES[name]
    torch.set_num_threads(int(threads))

    def make_world() -> Any:
        world = gymnasium.make(task, disable_env_checker=True)
        return gymnasium.wrappers.TransformObservation(world, lambda senses: senses / RANGES)

    model = PPO(
        "MlpPolicy",
        DummyVecEnv([make_world] * case.worlds),
        case.learning_rate,
        n_steps=case.horizon,
        batch_size=case.batch,
        n_epochs=case.epochs,
        gamma=shared.DISCOUNT,
        gae_lambda=shared.LAMBDA,
        clip_range=shared.CLIP,
        ent_coef=shared.ENTROPY,
        policy_kwargs={"net_arch": [case.width] * 2},
        seed=int(seed),
    )

    def iterate() -> int:
        model.learn(case.steps, reset_num_timesteps=False)
        return case.steps

    def act(senses: Any) -> Any:
        return model.predict(senses / RANGES, deterministic=True)[0]

    if goal == "rate":
        shared.print_rate(iterate)
        return
    referee = Referee(task)
    for _ in range(shared.COOLING_ITERATIONS):
        iterate()
        referee.check(lambda: gym_episodes.mean_return(task, act))


if __name__ == "__main__":
    main(*sys.argv[1:])
