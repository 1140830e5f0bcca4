"""PufferLib's PPO on its own C CartPole, with the config that it ships. Takes a task and a seed."""

import sys
from typing import Any

import gym_episodes
import torch
from pufferlib import pufferl
from referee import EPISODES, Referee

NAME = "puffer_cartpole"


def greedy_return(task: str, policy: Any) -> float:
    state = {name: torch.zeros(EPISODES, policy.hidden_size) for name in ("lstm_h", "lstm_c")}

    def act(senses: Any) -> Any:
        with torch.no_grad():
            return policy.forward_eval(torch.as_tensor(senses), state)[0].argmax(1).numpy()

    return gym_episodes.mean_return(task, act)


def main(task: str, seed: str) -> None:
    referee = Referee(task)
    sys.argv[1:] = ["--train.device", "cpu", "--train.seed", seed, "--vec.seed", seed]
    torch.manual_seed(int(seed))
    config = pufferl.load_config(NAME)
    worlds = pufferl.load_env(NAME, config)
    policy = pufferl.load_policy(config, worlds)
    trainer = pufferl.PuffeRL({**config["train"], "env": NAME}, worlds, policy)
    while trainer.global_step < config["train"]["total_timesteps"]:
        trainer.evaluate()
        trainer.train()
        referee.check(lambda: greedy_return(task, policy))
    trainer.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
