package cli

import (
	"slices"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/logging/history"
	"github.com/ppotui/ppotui/train/session"
)

// statusObject is what `ctl status` and `ls --json` print of a run.
type statusObject struct {
	State protocol.State `json:"state"`
	Step  int64          `json:"step"`
	// PID is null without a trainer.
	PID      *int             `json:"pid"`
	RunDir   string           `json:"run_dir"`
	Settings settings.Config  `json:"settings"`
	Metrics  protocol.Metrics `json:"metrics"`
	Health   []findingObject  `json:"health"`
	// Progress is there during a slow warm-up, rollout or evaluation.
	Progress *progressObject `json:"progress,omitempty"`
	// Host is where the trainer is, if not on this host.
	Host string `json:"host,omitempty"`
	// Device is where a live run trains.
	Device string `json:"device,omitempty"`
	// Ranks is how many processes train it.
	Ranks int `json:"ranks,omitempty"`
}

type findingObject struct {
	Problem string `json:"problem"`
	// Fix is null if no edit helps.
	Fix *settings.Assignment `json:"fix"`
}

type progressObject struct {
	Activity protocol.Activity `json:"activity"`
	Done     int64             `json:"done"`
	Total    int64             `json:"total"`
}

func (a app) printStatus(dir string) error {
	run, err := session.Status(dir)
	if err != nil {
		return err
	}
	return a.printJSON(newStatusObject(dir, run))
}

func newStatusObject(dir string, run *history.Run) statusObject {
	s := run.Status
	object := statusObject{
		State: s.State, Step: s.Step, RunDir: dir, Host: s.Host, Device: s.Device, Ranks: s.Ranks, Settings: s.Settings(),
		Metrics:  slices.Clone(run.Metrics),
		Health:   []findingObject{},
		Progress: (*progressObject)(s.Progress),
	}
	for _, f := range s.Health {
		finding := findingObject{Problem: f.Problem}
		if f.Fix.Name != "" {
			finding.Fix = &f.Fix
		}
		object.Health = append(object.Health, finding)
	}
	if run.Done == nil {
		object.PID = &s.PID
	}
	for _, m := range s.Summary().Metrics {
		if !slices.ContainsFunc(object.Metrics, func(other protocol.Metric) bool { return other.Tag == m.Tag }) {
			object.Metrics = append(object.Metrics, m)
		}
	}
	return object
}
