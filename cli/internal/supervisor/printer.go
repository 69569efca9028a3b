package supervisor

import (
	"encoding/json"
	"io"
)

// Printer writes what a study has to tell, as lines for people or as JSON lines.
type Printer struct {
	Out  io.Writer
	JSON bool
}

// Print writes text, or an object in its place.
func (p Printer) Print(text string, object any) error {
	if p.JSON {
		return json.NewEncoder(p.Out).Encode(object)
	}
	_, err := io.WriteString(p.Out, text)
	return err
}
