package run

import (
	"os"
	"testing"
)

// TestMain keeps the runs that tests remember or rescue out of the user's home.
func TestMain(m *testing.M) {
	state, err := os.MkdirTemp("", "state")
	if err == nil {
		err = os.Setenv("XDG_STATE_HOME", state)
	}
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(state)
	m.Run()
}
