// Package checkpoint reads and writes checkpoints: safetensors files whose
// metadata holds a format version, a checksum, and the run's settings.
//
// This package is not part of ppotui's stable API, and may change.
package checkpoint

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/nlpodyssey/safetensors"

	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
)

// Version is the format that this release writes, and the newest that it reads.
const Version = 1

// The keys of the metadata.
const (
	formatKey   = "format"
	versionKey  = "format_version"
	checksumKey = "checksum"
	infoKey     = "info"
	configKey   = "config"
	settingsKey = "settings"

	formatName = "ppotui"
)

// ErrNewer is the cause when a checkpoint's format is newer than [Version].
var ErrNewer = errors.New("upgrade ppotui to open it")

// Reason says why a checkpoint was made.
type Reason string

// The reasons.
const (
	Scheduled Reason = "scheduled"
	Requested Reason = "requested"
	Stopped   Reason = "stopped"
	Best      Reason = "best"
	Final     Reason = "final"
	// Left is the present that a rollback left behind.
	Left Reason = "rollback"
)

// Info is what there is to know of a checkpoint without loading it.
type Info struct {
	Step   int64     `json:"step"`
	Update int64     `json:"update"`
	Reason Reason    `json:"reason"`
	Time   time.Time `json:"time"`
	// Trained is the time spent training up to Step.
	Trained time.Duration `json:"trained_ns"`
	// ImportedSteps are those of Step that another trainer took, whose time is not in Trained.
	ImportedSteps int64 `json:"imported_steps,omitempty"`
	// Return is the mean of the last 100 training episodes, and EvalReturn that
	// of an evaluation. Either may be missing.
	Return     *float64 `json:"return,omitempty"`
	EvalReturn *float64 `json:"eval_return,omitempty"`
	// Rating is the policy's in self-play, or missing.
	Rating *float64 `json:"rating,omitempty"`
	// RecentGames weighs its recent wins, draws and losses there.
	RecentGames [3]float64 `json:"recent_games,omitzero"`
	// EvalEpisodes are those that EvalReturn is the mean of.
	EvalEpisodes Episodes `json:"eval_episodes,omitzero"`
	// EvalLimit is the step at which the run then cut an evaluation's episodes, or 0.
	EvalLimit int `json:"eval_limit,omitempty"`
	// EditsApplied counts the edits of the schedule that have taken effect.
	EditsApplied int `json:"edits_applied"`
}

// Episodes says which episodes an evaluation plays. Returns compare only if these are equal.
type Episodes struct {
	Count int   `json:"count"`
	Seed  int64 `json:"seed"`
	// In a task with no time limit, each is cut at step Limit, and no more are played
	// once MostCut have been.
	Limit   int `json:"limit,omitempty"`
	MostCut int `json:"most_cut,omitempty"`
	// RewardWeights are those that they are scored by, as text.
	RewardWeights string `json:"reward_weights,omitempty"`
}

// EpisodesOf returns the episodes of an evaluation under some settings.
func EpisodesOf(c *settings.Config) Episodes { return Episodes{Count: c.NumEvalRuns, Seed: c.EvalSeed} }

// OrNaN returns one of [Info]'s returns, or NaN if it is missing.
func OrNaN(x *float64) float64 {
	if x == nil {
		return math.NaN()
	}
	return *x
}

// Checkpoint is all that a run needs in order to go on.
type Checkpoint struct {
	Info
	Timeline settings.Timeline
	tensors  map[string]safetensors.TensorView
}

// blankChecksum holds the checksum's place while it is computed.
var blankChecksum = strings.Repeat("0", 2*sha256.Size)

// Encode returns the checkpoint's file.
func (c *Checkpoint) Encode() ([]byte, error) {
	c.EditsApplied = c.Timeline.Applied
	info, err := json.Marshal(c.Info)
	if err != nil {
		return nil, err
	}
	inForce := c.Timeline.At(c.Step)
	data, err := safetensors.Serialize(c.tensors, map[string]string{
		formatKey:   formatName,
		versionKey:  strconv.Itoa(Version),
		checksumKey: blankChecksum,
		infoKey:     string(info),
		configKey:   string(c.Timeline.Start.YAML()),
		settingsKey: string(inForce.YAML()),
	})
	if err != nil {
		return nil, err
	}
	at, sum := checksum(data, blankChecksum)
	copy(data[at:], sum)
	return data, nil
}

// checksum finds where a file states its checksum, and returns the SHA-256 of
// the file with that blanked out.
func checksum(data []byte, stated string) (at int, sum string) {
	prefix := strconv.Quote(checksumKey) + `:"`
	at = bytes.Index(data, []byte(prefix+stated))
	if at < 0 {
		return 0, ""
	}
	at += len(prefix)
	hash := sha256.New()
	hash.Write(data[:at])
	hash.Write([]byte(blankChecksum))
	hash.Write(data[at+len(stated):])
	return at, hex.EncodeToString(hash.Sum(nil))
}

// header is the start of a file.
type header struct {
	Metadata map[string]string `json:"__metadata__"`
}

// readHeader reads no more of a file of the given size than its header.
func readHeader(r io.Reader, size int64) (h header, err error) {
	const largestHeader = 32 << 20
	var length uint64
	if err := binary.Read(r, binary.LittleEndian, &length); err != nil {
		return h, errors.New("is cut short")
	}
	switch {
	case length > largestHeader:
		return h, errors.New("is corrupt, or is not a safetensors file")
	case int64(length) > size-8:
		return h, errors.New("is cut short")
	}
	if err := json.NewDecoder(io.LimitReader(r, int64(length))).Decode(&h); err != nil {
		return h, errors.New("is corrupt: its header cannot be read")
	}
	version, err := strconv.Atoi(h.Metadata[versionKey])
	switch {
	case h.Metadata[formatKey] != formatName:
		return h, errors.New("is corrupt, or was not written by ppotui")
	case err != nil || version < 1:
		return h, errors.New("is corrupt: it has no format version")
	case version > Version:
		return h, fmt.Errorf("is in format %d, newer than this release's %d; %w", version, Version, ErrNewer)
	}
	return h, nil
}

func (h header) info() (info Info, err error) {
	err = json.Unmarshal([]byte(h.Metadata[infoKey]), &info)
	if err != nil || info.Step < 0 {
		return info, errors.New("is corrupt: its step cannot be read")
	}
	return info, nil
}

// Decode reads a checkpoint's file. An error's text is meant to follow the file's name.
func Decode(data []byte) (*Checkpoint, error) {
	h, err := readHeader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	if _, sum := checksum(data, h.Metadata[checksumKey]); sum == "" || sum != h.Metadata[checksumKey] {
		return nil, errors.New("is corrupt or cut short: its checksum does not match")
	}
	file, err := safetensors.Deserialize(data)
	if err != nil {
		return nil, fmt.Errorf("is corrupt: %w", err)
	}
	c := &Checkpoint{tensors: map[string]safetensors.TensorView{}}
	for _, tensor := range file.Tensors() {
		c.tensors[tensor.Name] = tensor.TensorView
	}
	c.Info, err = h.info()
	if err != nil {
		return nil, err
	}
	c.Timeline, err = h.timeline(c.EditsApplied)
	if err != nil {
		return nil, fmt.Errorf("has settings that this release cannot use: %w", err)
	}
	if batch := c.Timeline.Now.BatchSize(); c.Step%batch != 0 || c.Step/batch != c.Update {
		return nil, errors.New("is corrupt: its step is not that of its update")
	}
	if c.EvalReturn != nil && c.EvalEpisodes.Count < 1 {
		c.EvalEpisodes = EpisodesOf(&c.Timeline.Now)
	}
	return c, nil
}

func (h header) timeline(applied int) (settings.Timeline, error) {
	layer, err := settings.ParseYAML(configKey, []byte(h.Metadata[configKey]))
	if err != nil {
		return settings.Timeline{}, err
	}
	start, err := settings.Restore(layer)
	if err != nil {
		return settings.Timeline{}, err
	}
	return settings.NewTimeline(start, applied)
}

// ReadInfo reads a checkpoint's header alone, so it does not prove the rest whole.
func ReadInfo(path string) (Info, error) {
	file, err := os.Open(path)
	if err != nil {
		return Info{}, usage.Errorf("reading a checkpoint: %w", err)
	}
	defer file.Close()
	stat, err := file.Stat()
	if err != nil {
		return Info{}, usage.Errorf("reading a checkpoint: %w", err)
	}
	var info Info
	h, err := readHeader(file, stat.Size())
	if err == nil {
		info, err = h.info()
	}
	if err != nil {
		return info, usage.Errorf("checkpoint %s %w", path, err)
	}
	return info, nil
}

// Read reads and verifies a checkpoint.
func Read(path string) (*Checkpoint, error) {
	// The header comes first, so that a huge file of another kind is never loaded.
	if _, err := ReadInfo(path); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, usage.Errorf("reading a checkpoint: %w", err)
	}
	c, err := Decode(data)
	if err != nil {
		return nil, usage.Errorf("checkpoint %s %w", path, err)
	}
	return c, nil
}
