package tui

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestUpdatesWaitForTheTrafficBudgetUnlessHurried(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		updates := make(chan Update, 3)
		p := newPacer(updates)
		expect := func(sent int, want time.Duration) {
			t.Helper()
			for range sent {
				updates <- Update{}
			}
			start := time.Now()
			got := len(p.next())
			if got != sent || time.Since(start).Round(time.Millisecond) != want {
				t.Errorf("got %d of %d updates after %v, want %v", got, sent, time.Since(start), want)
			}
		}
		expect(1, 0)
		p.spend(8000)
		expect(3, 500*time.Millisecond)
		p.spend(1e9)
		expect(1, time.Second)
		p.spend(8000)
		p.hurry()
		expect(1, 0)
	})
}
