package ppo

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/nlpodyssey/safetensors"

	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/train/checkpoint"
)

type checkpointFile []byte

// newCheckpointFile saves a tiny run after one update.
func newCheckpointFile(tb testing.TB, words string) checkpointFile {
	tb.Helper()
	const tiny = "num-envs=2 num-steps=4 update-epochs=1 hidden=4 workers=1 device=cpu num-eval-runs=1 time-limit=6 "
	trainer, err := New(testenv.Config(tb, tiny+words), nil, nil)
	testenv.Must(tb, err)
	defer trainer.Close()
	testenv.Must(tb, trainer.leader.update(func() {}))
	saved, err := trainer.leader.checkpoint(checkpoint.Requested)
	testenv.Must(tb, err)
	data, err := saved.Encode()
	testenv.Must(tb, err)
	return data
}

// patched returns the file with some bytes of a tensor replaced, and a checksum to
// match. An even choice is the environments' states, which have the most to parse.
func (f checkpointFile) patched(tb testing.TB, choice, at int, patch []byte) []byte {
	tb.Helper()
	data := bytes.Clone(f)
	size, header, err := safetensors.ReadMetadata(data)
	testenv.Must(tb, err)
	tensors := header.Tensors()
	name := "envs.state"
	if choice%2 == 1 {
		names := slices.Sorted(maps.Keys(tensors))
		name = names[choice/2%len(names)]
	}
	span := tensors[name].DataOffsets
	tensor := data[8+size:][span[0]:span[1]]
	copy(tensor[at%len(tensor):], patch)

	before, _, _ := bytes.Cut(data, []byte(header.Metadata()["checksum"]))
	stated := data[len(before):][:2*sha256.Size]
	copy(stated, strings.Repeat("0", len(stated)))
	sum := sha256.Sum256(data)
	hex.Encode(stated, sum[:])
	return data
}

// FuzzRestore trains on from checkpoints whose tensors hold anything. That may fail,
// but it must neither panic nor hang. The header is for checkpoint's FuzzDecode.
func FuzzRestore(f *testing.F) {
	var files []checkpointFile
	for i, words := range []string{
		"env=CartPole-v1 lstm-hidden-size=4 use-last-action-reward=true",
		"env=Acrobot-v1 async=true",
		"env=Pendulum-v1 norm-value=true",
		"env=MountainCar-v0",
		"env=Hopper-v5",
		"env=Ant-v5",
		"env=Pusher-v5",
		"env=Swimmer-v5",
		"env=Racing-v0",
		"env=CoopCrafting-v0 channels=2 encoder-size=4",
		"env=Landmarks-v0",
		"env=Signal-v0 share-policy=true",
	} {
		files = append(files, newCheckpointFile(f, words))
		for _, extreme := range []uint64{math.MaxUint64, math.MaxInt64, math.Float64bits(1e300)} {
			f.Add(uint8(i), uint8(0), uint16(8), binary.LittleEndian.AppendUint64(nil, extreme))
		}
	}
	f.Add(uint8(0), uint8(0x4f), uint16(0), binary.LittleEndian.AppendUint64(nil, math.MaxInt64)) // the count of episodes
	f.Add(uint8(9), uint8(0), uint16(480), bytes.Repeat([]byte{255}, 8))                          // a stage's kind
	f.Add(uint8(11), uint8(0), uint16(476), bytes.Repeat([]byte{255}, 8))                         // the goal
	f.Fuzz(func(t *testing.T, run, tensor uint8, at uint16, patch []byte) {
		file := files[int(run)%len(files)]
		saved, err := checkpoint.Decode(file.patched(t, int(tensor), int(at), patch))
		testenv.Must(t, err)
		trainer, err := Restore(saved, nil)
		if err == nil {
			defer trainer.Close()
			err = trainer.leader.update(func() {})
		}
		if err == nil {
			_, err = trainer.leader.checkpoint(checkpoint.Requested)
		}
		if strings.Contains(fmt.Sprint(err), "panic") { // The trainer turns one into an error.
			t.Error(err)
		}
	})
}
