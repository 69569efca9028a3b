// Ppotui trains reinforcement-learning policies with PPO, in the terminal.
package main

import "github.com/ppotui/ppotui/cli"

func main() { cli.Main() }
