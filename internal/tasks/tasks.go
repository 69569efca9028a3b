// Package tasks registers the built-in environments when it is imported.
package tasks

import (
	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/tasks/classic"
	"github.com/ppotui/ppotui/internal/tasks/racing"
	"github.com/ppotui/ppotui/internal/tasks/robots"
)

func init() {
	envs.Register("CartPole-v1", classic.NewCartPole)
	envs.Register("HalfCheetah-v5", robots.NewHalfCheetah)
	envs.Register("Hopper-v5", robots.NewHopper)
	envs.Register("Racing-v0", racing.New)
	envs.Register("Walker2d-v5", robots.NewWalker2d)
}
