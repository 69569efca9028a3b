// Package e2e tests the installed binary against real Gymnasium, MuJoCo,
// TensorBoard, tmux and OpenSSH. The tests need the build tag e2e and those
// programs; `make e2e` provides both. A missing program fails its test.
package e2e
