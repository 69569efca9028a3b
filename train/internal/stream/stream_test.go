package stream

import "testing"

func TestEveryStreamIsItsOwn(t *testing.T) {
	s := New()
	seen := map[uint64]bool{}
	for seed := range int64(8) {
		for purpose := Weights; purpose <= Evaluation; purpose++ {
			for index := range 8 {
				for update := range int64(8) {
					first := s.Open(seed, purpose, index, update).Uint64()
					if seen[first] || first != New().Open(seed, purpose, index, update).Uint64() {
						t.Fatalf("stream %d, %d, %d, %d is not unique or not repeatable", seed, purpose, index, update)
					}
					seen[first] = true
				}
			}
		}
	}
}
