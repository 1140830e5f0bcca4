"""Stable-Baselines3's DQN, with the RL Baselines3 Zoo's tuned settings. Takes a task and a seed."""

import sys
from typing import Any

import gym_episodes
from referee import Referee
from stable_baselines3 import DQN

CHECK_STEPS = 2000
NAMES = (
    "learning_rate batch_size buffer_size gamma target_update_interval train_freq gradient_steps "
    "exploration_fraction exploration_final_eps"
).split()
SETTINGS = {
    "CartPole-v1": (50_000, (2.3e-3, 64, 100_000, 0.99, 10, 256, 128, 0.16, 0.04)),
    "MountainCar-v0": (120_000, (4e-3, 128, 10_000, 0.98, 600, 16, 8, 0.2, 0.07)),
}


def main(task: str, seed: str) -> None:
    referee = Referee(task)
    steps, values = SETTINGS[task]
    model = DQN(
        "MlpPolicy",
        task,
        seed=int(seed),
        learning_starts=1000,
        policy_kwargs={"net_arch": [256, 256]},
        **dict(zip(NAMES, values, strict=True)),
    )

    def act(senses: Any) -> Any:
        return model.predict(senses, deterministic=True)[0]

    def after_step(*_: object) -> bool:
        if model.num_timesteps % CHECK_STEPS == 0:
            referee.check(lambda: gym_episodes.mean_return(task, act))
        return True

    model.learn(steps, callback=after_step)


if __name__ == "__main__":
    main(*sys.argv[1:])
