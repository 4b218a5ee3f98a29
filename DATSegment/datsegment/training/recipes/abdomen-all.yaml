# Made the bundled abdomen weights: --from the model of `abdomen`, on all 18 volumes of Synapse.
base: abdomen
seed: 1
epochs: 10
train_on_validation: true
average_share: 0.4
optimiser: {name: muon, learning_rate: 0.001, momentum: 0.95, weight_decay: 0.1, warm_up: 0.04, decay_power: 1}
