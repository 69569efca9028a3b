package rosmap

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ppotui/ppotui/internal/literal"
)

const (
	maxYAML = 64 << 10
	// farthest keeps the squares of distances in pixels exact enough to compare. It is in metres.
	farthest = 1e8
)

// description is what a map's YAML file says.
type description struct {
	image      string
	resolution float64
	origin     Pose
	negate     bool
	// freeBelow is free_thresh. All else stops the car, so occupied_thresh
	// matters only if it is the lower.
	freeBelow, wallAbove float64
	// raw takes a pixel's value as its occupancy in percent.
	raw bool
}

func parseYAML(text []byte) (description, error) {
	if formatOf(text) != nil {
		return description{}, errors.New("it is an image; give the YAML file that names it")
	}
	if len(text) > maxYAML {
		return description{}, fmt.Errorf("it is over %d KiB, too large for a map's YAML file", maxYAML>>10)
	}
	var root yaml.Node
	if err := yaml.Unmarshal(text, &root); err != nil {
		return description{}, fmt.Errorf("it is not valid YAML: %s", literal.YAMLFault(text, err))
	}
	if len(root.Content) == 0 || root.Content[0].Kind != yaml.MappingNode {
		return description{}, errors.New(`it is not a ROS map, which has lines such as "image: track.png"`)
	}

	r := reader{pairs: root.Content[0].Content}
	d := description{
		image:      field(&r, "image", imagePath),
		resolution: field(&r, "resolution", between(0.001, 10)),
		origin:     field(&r, "origin", pose),
		negate:     field(&r, "negate", func(n *yaml.Node) (bool, error) { return literal.Bool(n.Value) }),
		wallAbove:  field(&r, "occupied_thresh", between(0, 1)),
		freeBelow:  field(&r, "free_thresh", between(0, 1)),
	}
	if r.find("mode") != nil {
		d.raw = field(&r, "mode", isRaw)
	}
	return d, r.err
}

// WithImage returns the text of a map's YAML file with another path for its image.
func WithImage(text []byte, image string) ([]byte, error) {
	d, err := parseYAML(text)
	if err != nil || d.image == image {
		return text, err
	}
	var root yaml.Node
	if err := yaml.Unmarshal(text, &root); err != nil {
		return nil, err
	}
	r := reader{pairs: root.Content[0].Content}
	r.find("image").SetString(image)
	return yaml.Marshal(&root)
}

// reader looks up the keys of a mapping, and keeps the first error.
type reader struct {
	// pairs alternates keys and values.
	pairs []*yaml.Node
	err   error
}

func (r *reader) find(key string) (value *yaml.Node) {
	for i := 0; i < len(r.pairs); i += 2 {
		if r.pairs[i].Value != key {
			continue
		}
		if value != nil && r.err == nil {
			r.err = fmt.Errorf("line %d: %s is given twice", r.pairs[i].Line, key)
		}
		value = unalias(r.pairs[i+1])
	}
	return value
}

// field parses the value of a key that a map must have, unless r has failed already.
func field[T any](r *reader, key string, parse func(*yaml.Node) (T, error)) (value T) {
	const required = "image, resolution, origin, negate, occupied_thresh and free_thresh"
	node := r.find(key)
	if r.err != nil {
		return value
	}
	if node == nil {
		r.err = fmt.Errorf("it has no %s; a map needs %s", key, required)
		return value
	}
	value, err := parse(node)
	if err != nil {
		r.err = fmt.Errorf("line %d: %s: %w", node.Line, key, err)
	}
	return value
}

func unalias(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func imagePath(n *yaml.Node) (string, error) {
	if n.Value == "" {
		return "", errors.New("it must name a PNG or PGM file")
	}
	return n.Value, nil
}

func between(low, high float64) func(*yaml.Node) (float64, error) {
	return func(n *yaml.Node) (float64, error) {
		// literal.Float would read "5m" as five million.
		x, err := strconv.ParseFloat(strings.TrimSpace(n.Value), 64)
		if err != nil || math.IsNaN(x) || x < low || x > high {
			return 0, fmt.Errorf("%s is not a number from %v to %v", literal.Quote(n.Value), low, high)
		}
		return x, nil
	}
}

func pose(n *yaml.Node) (Pose, error) {
	var values [3]float64
	if n.Kind != yaml.SequenceNode || len(n.Content) != len(values) {
		return Pose{}, errors.New("it must be [x, y, yaw]")
	}
	parseCoordinate := between(-farthest, farthest)
	for i, item := range n.Content {
		value, err := parseCoordinate(unalias(item))
		if err != nil {
			return Pose{}, err
		}
		values[i] = value
	}
	return Pose{values[0], values[1], values[2]}, nil
}

// isRaw reads a mode. Trinary and scale differ only between the thresholds,
// where neither is free.
func isRaw(n *yaml.Node) (bool, error) {
	switch strings.ToLower(n.Value) {
	case "trinary", "scale":
		return false, nil
	case "raw":
		return true, nil
	}
	return false, fmt.Errorf("%s is not trinary, scale or raw", literal.Quote(n.Value))
}

// isFree judges an opaque pixel by the mean of its colours, from 0 to 255.
func (d description) isFree(mean float64) bool {
	occupancy := (255 - mean) / 255
	switch {
	case d.raw:
		occupancy = math.Round(mean) / 100
	case d.negate:
		occupancy = mean / 255
	}
	return occupancy < d.freeBelow && occupancy <= d.wallAbove
}
