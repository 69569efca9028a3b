// Puck is ppotui with an environment of its own, and a pattern for yours.
//
//	go run ./examples/go/puck --env Puck-v0 --total-timesteps 100k --env-arg gusts=1
package main

import (
	"github.com/ppotui/ppotui/cli"
	"github.com/ppotui/ppotui/envs"
)

func init() { envs.Register("Puck-v0", newPuck) }

func main() { cli.Main() }
