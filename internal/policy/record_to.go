package policy

import (
	"encoding/json"
	"io"
)

// RecordTo returns a recorder that writes to w, and needs no closing.
func RecordTo(w io.Writer) *Recorder { return &Recorder{encoder: json.NewEncoder(w)} }
