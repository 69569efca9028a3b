package settings_test

import (
	"math"
	"testing"

	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/testenv"
)

func TestKLCoefDecaysFromItsLastEdit(t *testing.T) {
	c := testenv.Config(t, "init-from=source kl-coef=0.8 kl-coef-decay=0.5") // 64 steps an update
	timeline, err := settings.NewTimeline(c, 0)
	testenv.Must(t, err)
	before := timeline.KLCoef(128)
	changes, err := timeline.Edit(128, settings.Assignment{Name: settings.KLCoef, Value: "1"})
	testenv.Must(t, err)
	now, later := timeline.KLCoef(128), timeline.At(320).KLCoef
	if before != 0.2 || changes[0].Was != "0.2" || now != 1 || math.Abs(later-0.125) > 1e-15 {
		t.Errorf("got %v, %v, %v and %+v", before, now, later, changes)
	}
}
