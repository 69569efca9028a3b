// Package model holds what PPO learns, and how it learns it. Start at the file for your subject:
//
//   - loss.go: the clipped objective, the value loss and the entropy bonus
//   - network.go: the actor and the critic. spec.go gives their shape, layout.go their tensors,
//     and dense.go, convolution.go and lstm.go their layers
//   - distribution.go: the Gaussian and categorical distributions of actions
//   - adamw.go: gradient clipping and the optimiser
//   - learner.go and minibatch.go: an epoch over a rollout
//   - actor.go: forward passes, for collection and evaluation
//
// All of it is written once, against the kernels of [device.Device], and runs on the CPU
// or a GPU. Gradients are derived by hand, and package autodiff checks them.
//
// This package is not part of ppotui's stable API, and may change.
package model
