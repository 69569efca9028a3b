package teams

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

// AppendBinary saves the episode, the worlds and the generator, in that order.
func (t task[W]) AppendBinary(b []byte) ([]byte, error) {
	b, err := binary.Append(b, binary.LittleEndian, &t.episode)
	if err != nil {
		return nil, err
	}
	b, err = binary.Append(b, binary.LittleEndian, t.worlds)
	if err != nil {
		return nil, err
	}
	return t.source.AppendBinary(b)
}

func (t task[W]) UnmarshalBinary(b []byte) error {
	now, err := t.AppendBinary(nil)
	if err != nil {
		return err
	}
	if len(b) != len(now) {
		return fmt.Errorf("the team's state takes %d bytes, not %d", len(now), len(b))
	}
	worldsAt := binary.Size(&t.episode)
	if err := t.source.UnmarshalBinary(b[worldsAt+binary.Size(t.worlds):]); err != nil {
		return err
	}
	if _, err := binary.Decode(b, binary.LittleEndian, &t.episode); err != nil {
		return err
	}
	if _, err := binary.Decode(b[worldsAt:], binary.LittleEndian, t.worlds); err != nil {
		return err
	}
	for i := range t.worlds { // There is one for each agent.
		validMessage := int(slices.Max(t.Agents[i].Said[:])) <= t.vocab
		validWorld := t.isValid == nil || t.isValid(&t.worlds[i])
		if !validMessage || !validWorld {
			return errors.New("the team's state holds a value that is out of range")
		}
	}
	return nil
}
