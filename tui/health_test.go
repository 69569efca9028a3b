package tui

import (
	"fmt"
	"testing"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
)

func TestHealthShowsTheDevicesLoad(t *testing.T) {
	d := newDriver(t, Options{})
	d.changeStatus(func(s *protocol.Status) {
		s.Device = "cuda:0 Some GPU"
		s.GPU = &protocol.GPULoad{Busy: 0.42, Used: 3 << 29, Total: 8 << 30}
	})
	d.shows("cuda:0 Some GPU", "gpu 42%  1.5 / 8 GiB")
	d.resize(120, 40)
	d.shows("gpu 42%")
}

func TestOneKeyAppliesHealthsSuggestion(t *testing.T) {
	d := newDriver(t, Options{}).keys("f")
	d.sent()
	d.changeStatus(func(s *protocol.Status) {
		fix := settings.Assignment{Name: "learning-rate", Value: "0.0001"}
		s.Health = []protocol.Finding{{Problem: "KL reached 9", Fix: fix}}
	})
	d.shows("KL reached 9", "f  learning-rate → 1e-4")
	d.keys("f").sent(set("learning-rate=0.0001"))
}

func TestTheFooterAgreesWithHealth(t *testing.T) {
	const fall = "the return fell from 2,849 to 715"
	d := newDriver(t, Options{})
	d.resize(140, 42)
	d.events(protocol.Warning(704, fall+"; consider rolling back; try learning-rate=0.000044"))
	d.shows(" ! " + fall)
	setFindings := func(findings ...protocol.Finding) {
		d.changeStatus(func(s *protocol.Status) { s.Step, s.Health = 704, findings })
	}
	fix := settings.Assignment{Name: settings.LearningRate, Value: "0.000044"}
	setFindings(protocol.Finding{Problem: fall + ", and is now 1,012; consider rolling back", Fix: fix})
	d.shows("try learning-rate", "is now 1,012", "f  learning-rate → 4.4e-5", "!nothing to worry", "!no longer")

	// Once the edit is made, only a rollback is left.
	fix.Value = fmt.Sprint(d.run.Status.Settings().LearningRate)
	setFindings(protocol.Finding{Problem: fall, Fix: fix})
	d.keys("f").shows("4  pick a checkpoint")
	d.sent()

	d.warn(&d.run.Journal[len(d.run.Journal)-1].Note)
	setFindings()
	d.shows("nothing to worry about", "no longer a problem: "+fall, "!try learning-rate")
}
