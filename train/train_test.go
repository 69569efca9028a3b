package train_test

import (
	"context"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/train"
)

func TestCartPoleIsSolvedWithTheDefaults(t *testing.T) {
	var log strings.Builder
	result, err := train.Run(t.Context(), train.Options{Env: "CartPole-v1", RunDir: t.TempDir(), Log: &log})
	if err != nil || result.EvalReturn < 475 {
		t.Errorf("got %+v, %v", result, err)
	}
	if !strings.Contains(log.String(), "tensorboard --logdir") || strings.Contains(log.String(), "warning") {
		t.Errorf("the log is\n%s", &log)
	}
}

func TestCancellingStopsWithoutAnError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	result, err := train.Run(ctx, train.Options{Env: "Hopper-v5", RunDir: t.TempDir()})
	if err != nil || result.Finished {
		t.Errorf("got %+v, %v", result, err)
	}
}
