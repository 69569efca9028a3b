package policy

import (
	"testing"

	"github.com/ppotui/ppotui/internal/testenv"
)

func TestOutline(t *testing.T) {
	for _, tt := range []struct{ words, layers, parameters string }{{
		// 2 × 3×8 in the hidden layers, 9×3 and 9 in the heads, and a log-std.
		words:      ".agents=1",
		layers:     "2 inputs → heads 8 tanh",
		parameters: "85 parameters",
	}, {
		// 3×8 and 9×3 in the actor, 5 in the critic, and a log-std.
		words:      ".agents=1 .secret=1 critic-hidden=none activation=elu",
		layers:     "2 inputs → actor 8 elu, linear critic (+ 2 inputs for the critic)",
		parameters: "57 parameters",
	}, {
		// 3×4 in the encoder, 2 × 5×16 in the LSTM, 5×3 and 5 in the heads, and a log-std.
		words:      "encoder-size=4 lstm-hidden-size=4 hidden=none share-policy=true",
		layers:     "2 inputs → dense 4 → LSTM 4 → linear heads",
		parameters: "193 parameters shared by 2 agents",
	}, {
		// 193×2 in the convolution, 3×2 in the encoder, (5+2+2+2) × 4 in the LSTM, 2×3 and 2, and a log-std.
		words:      ".image=8 channels=2 encoder-size=2 lstm-hidden-size=1 lstm-layers=2 hidden=none",
		layers:     "8×8×3 image → conv 2 → dense 2 + 2 inputs → LSTM 2×1 → linear heads",
		parameters: "445 parameters for each of 2 agents",
	}} {
		want := tt.layers + "; " + tt.parameters
		if got := newPolicy(t, "env="+testenv.Relay+" "+tt.words).Outline(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
