package partner

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestEachJobIsDoneOnceWhoeverIsSlow(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var theirs, own int
	var delays [3]time.Duration
	p := New(func() { time.Sleep(delays[0]); theirs++ })
	defer p.Close()
	for round := 1; round <= 600; round++ {
		for i := range delays {
			delays[i] = time.Duration(rng.IntN(4)/3) * 2 * maxSpin
		}
		time.Sleep(delays[2])
		p.aloneUntil = time.Time{}
		p.Beside(func() { time.Sleep(delays[1]); own++ })
		if theirs != round || own != round {
			t.Fatalf("after %d rounds the jobs were done %d and %d times", round, theirs, own)
		}
	}
}

func TestThePartnersPanicIsTheCallers(t *testing.T) {
	started := make(chan struct{})
	p := New(func() { close(started); panic("broken") })
	defer p.Close()
	defer func() {
		if got := recover(); got != "broken" {
			t.Errorf("got %v", got)
		}
	}()
	p.Beside(func() { <-started })
}

func TestThePartnerBacksOffOnlyAfterLosingMoreThanItSaved(t *testing.T) {
	p := new(Partner)
	now := time.Now()
	for range 100 {
		p.account(50*time.Microsecond, 10*time.Microsecond, now)
	}
	p.account(50*time.Microsecond, 3*time.Millisecond, now)
	if p.aloneUntil.After(now) {
		t.Error("a stall of 3 ms outweighed 4 ms saved")
	}
	p.account(3*time.Millisecond, 0, now)
	if !p.aloneUntil.After(now) {
		t.Error("3 ms more, on the caller's side, did not outweigh it")
	}
}
