package gym

import (
	"bytes"
	"testing"
)

func TestALostLifeIsNoTermination(t *testing.T) {
	for flag, want := range [][2]bool{{false, false}, {true, false}, {false, true}} {
		var o Outcome
		o.parse(append(make([]byte, 8), byte(flag), 0))
		if got := [2]bool{o.Terminated, o.LifeLost}; got != want {
			t.Errorf("%d gives terminated and life lost %v, want %v", flag, got, want)
		}
	}
}

// FuzzReply reads any bytes as a reply, and its data as each kind of data.
func FuzzReply(f *testing.F) {
	for _, seed := range [][2]string{
		{`{"size": 2, "image": [1, 2, 3], "low": [0], "high": [1065353216], "choices": [2], "starts": [0]}`, ""},
		{`{"size": 1, "image": [4294967296, 4294967296, 1]}`, ""},
		{`{"size": 1, "choices": [2, -1], "starts": [0, 0], "masked": true}`, ""},
		{"\x01\x00\x00\x00\x02ab12345678", ""},
		{`{"turns": true, "roles": [{"name": "a", "size": 1, "choices": [2], "starts": [0], "masked": true}, {}]}`, ""},
		{`{"roles": [{"size": -1}]}`, ""},
		{`{"size": -1, "low": [0]}`, ""},
		{"\x01\x00\x00\x00\x02\x00\x00\x00abcdef", ""},
		{"", `{"message": "no", "traceback": "here"}`},
	} {
		data, failure := seed[0], seed[1]
		header := le.AppendUint32(nil, uint32(len(data)))
		header = le.AppendUint32(header, uint32(len(failure)))
		f.Add(append(header, data+failure...))
	}
	f.Fuzz(func(t *testing.T, sent []byte) {
		var r reply
		if r.read(bytes.NewReader(sent)) != nil {
			return
		}
		if !bytes.HasPrefix(sent[headerSize:], r.data) || (r.failure != nil) != (le.Uint32(sent[4:]) > 0) {
			t.Errorf("read the data %q and the failure %v", r.data, r.failure)
		}
		frame, err := parseFrame(r.data)
		if err == nil && (!frame.Opaque() || 3*frame.Rect.Dx()*frame.Rect.Dy() != len(r.data)-8) {
			t.Errorf("%d bytes gave a frame of %v", len(r.data), frame.Rect)
		}
		stats, rest, ok := statNames{}.parseStats(nil, r.data)
		if ok && 4+9*len(stats)+len(rest) > len(r.data) {
			t.Errorf("%d bytes gave %d statistics, and left %d", len(r.data), len(stats), len(rest))
		}
		d, err := parseDescription(r.data)
		if err != nil {
			return
		}
		d.Bounds()
		outcome := d.newOutcome()
		size := outcomeHeadSize + 8*len(outcome.Obs) + len(outcome.Image) + len(outcome.Mask)
		for _, agent := range outcome.Agents {
			size += agentHeadSize
			if hasBody := size <= len(sent) && sent[size-1] != 0; hasBody {
				size += 8*len(agent.Obs) + len(agent.Image) + len(agent.Mask)
			}
		}
		if rest, ok := outcome.parse(sent); ok != (len(sent) >= size) || ok && len(rest) != len(sent)-size {
			t.Errorf("an outcome of %d bytes left %d of %d", size, len(rest), len(sent))
		}
	})
}
