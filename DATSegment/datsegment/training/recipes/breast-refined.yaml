# Self-training: run it --from the result of `breast`, whose scores then refine the masks.
base: breast
seed: 1
epochs: 40
average_share: 0.35
optimiser: {name: muon, learning_rate: 0.0022, momentum: 0.95, weight_decay: 0.1, warm_up: 0.02, decay_power: 1}
