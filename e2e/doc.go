// Package e2e tests the installed binary against real Gymnasium, MuJoCo,
// TensorBoard, tmux and OpenSSH. The tests need the build tag e2e and those
// programs; `make e2e` provides both. A missing program fails its test.
//
// Tests whose names begin with TestLong train for minutes, and `make e2e-long` runs them.
//
// This package is not part of ppotui's stable API, and may change.
package e2e
