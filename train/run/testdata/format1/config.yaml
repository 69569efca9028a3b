# `ppotui --config FILE` on this file repeats the run.

# Run
env: Hopper-v5
env-args:
  frame_skip: 2
preset: tuned
exp-name: ""
seed: 1
total-timesteps: 640
time-limit: 20

# Rollout
num-envs: 2
num-steps: 32
workers: auto
norm-obs: true
norm-reward: true
clip-actions: true

# Optimiser
learning-rate: 0.0007
anneal-lr: true
adam-eps: 0.00001
weight-decay: 0
max-grad-norm: 0.5
update-epochs: 10
num-minibatches: 2
gradient-accumulation: 1

# Loss
gamma: 0.99
gae-lambda: 0.95
clip-coef: 0.2
clip-vloss: false
ent-coef: 0
vf-coef: 0.5
policy-coef: 1
target-kl: off
norm-adv: minibatch
recompute-adv: true
log-ratio-range: 20

# Network
hidden: 4
activation: tanh
log-std-init: -0.5
log-std-min: -20
log-std-max: 2

# Saving
save-interval: off
keep-last: 20
keep-interval: off
log-interval: auto

# Evaluation
eval-interval: off
num-eval-runs: 2
eval-seed: 0

# Compute
device: auto
backend: native

# Edits, each made at its step
schedule:
  - {step: 64, gamma: 0.9}
