package child

import (
	"fmt"
	"slices"
	"testing"
)

func TestTailFindsTheTrainersOwnMessages(t *testing.T) {
	var printed tail
	for _, word := range []string{"c", "d", "c"} {
		fmt.Fprintf(&printed, "ppotui: warning: %s\nwarning: an environment's own\n", word)
	}
	fmt.Fprint(&printed, "ppotui: it failed\n  in a traceback\n")
	warnings, lastError := printed.messages()
	if !slices.Equal(warnings, []string{"c", "d"}) || lastError != "it failed" {
		t.Errorf("the warnings are %q, and the error is %q", warnings, lastError)
	}
}
