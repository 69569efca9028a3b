package gym

import "testing"

func TestOnlyWhatAPresetChoosesForAGameKeepsScoresComparable(t *testing.T) {
	for _, tt := range []struct {
		id, key string
		want    bool
	}{
		{"gym:ALE/Pong-v5", "frame_stack", true},
		{"gym:ale_py:Pong-v4", "episodic_life", true},
		{"gym:ALE/Pong-v5", "frame_skip", false},
		{"gym:mine.py:Pong", "frame_stack", false},
		{"Mine-v0", "screen_size", false},
	} {
		if got := KeepsScoresComparable(tt.id, tt.key); got != tt.want {
			t.Errorf("%+v: got %v", tt, got)
		}
	}
}
