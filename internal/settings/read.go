package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/usage"
)

// The keys of a file that are not settings.
const (
	envArgsKey  = "env-args"
	scheduleKey = "schedule"
	stepKey     = "step"
	copiesKey   = "copies"
	contractKey = "contract"
)

const largestFile = 4 << 20

// ReadBytes reads a config file for [ParseYAML].
func ReadBytes(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, usage.Errorf("reading the config: %w", err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, largestFile+1))
	if err != nil {
		return nil, usage.Errorf("reading the config: %w", err)
	}
	if len(data) > largestFile {
		return nil, usage.Errorf("%s is larger than a config may be (%d MiB)", path, largestFile>>20)
	}
	return data, nil
}

// Restore returns the config that a run stored. No preset has a say, so that a
// retuned preset cannot change an old run.
func Restore(layer Layer) (Config, error) {
	return defaults().overlay([]Layer{layer.AsStored()})
}

// ParseYAML reads a config. Errors call it by name.
func ParseYAML(name string, data []byte) (Layer, error) {
	file := yamlFile(name)
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	var root *yaml.Node
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return Layer{}, usage.Errorf("%s is not valid YAML: %s", name, literal.YAMLFault(data, err))
		}
		content := document.Content[0]
		if isEmpty(content) {
			continue
		}
		if root != nil {
			return Layer{}, file.errorf(content, "a config is one YAML document, but a second starts here")
		}
		root = content
	}
	if root == nil {
		return Layer{}, nil
	}
	return file.layer(root)
}

// yamlFile is the name of the file being read.
type yamlFile string

func (f yamlFile) origin(node *yaml.Node) string { return fmt.Sprintf("%s:%d", f, node.Line) }

func (f yamlFile) errorf(node *yaml.Node, format string, args ...any) error {
	return usage.Errorf("%s: %s", f.origin(node), fmt.Sprintf(format, args...))
}

func isEmpty(node *yaml.Node) bool { return node.Tag == "!!null" }

func unalias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// each visits a mapping's entries, and refuses a key that comes twice in any spelling.
func (f yamlFile) each(mapping *yaml.Node, visit func(key, value *yaml.Node) error) error {
	if isEmpty(mapping) {
		return nil
	}
	if mapping.Kind != yaml.MappingNode {
		return f.errorf(mapping, `expected lines of the form "key: value", with a space after the colon`)
	}
	seen := map[string]int{}
	for i := 0; i < len(mapping.Content); i += 2 {
		key := unalias(mapping.Content[i])
		name := canonical(key.Value)
		if setting := Find(name); setting != nil {
			name = setting.Name
		}
		if line, twice := seen[name]; twice {
			return f.errorf(key, "%s is already set on line %d", literal.Quote(name), line)
		}
		seen[name] = key.Line
		if err := visit(key, unalias(mapping.Content[i+1])); err != nil {
			return err
		}
	}
	return nil
}

// assignment reads an entry whose value is one item or a flat list.
func (f yamlFile) assignment(key, value *yaml.Node) (Assignment, error) {
	const longestList = 100
	a := Assignment{Name: key.Value, Value: value.Value, Origin: f.origin(key)}
	if value.Kind == yaml.ScalarNode {
		return a, nil
	}
	var items []string
	for _, item := range value.Content {
		item = unalias(item)
		if value.Kind != yaml.SequenceNode || item.Kind != yaml.ScalarNode || len(items) == longestList {
			return a, f.errorf(key, "%s must be a single value or a short list; settings are not nested",
				literal.Quote(key.Value))
		}
		items = append(items, item.Value)
	}
	a.Value = "[" + strings.Join(items, ", ") + "]"
	return a, nil
}

func (f yamlFile) layer(root *yaml.Node) (layer Layer, err error) {
	err = f.each(root, func(key, value *yaml.Node) (err error) {
		name := canonical(key.Value)
		switch {
		case name == envArgsKey || name == "env-arg" || name == "env-kwargs":
			args, err := f.envArgs(value)
			layer.EnvArgs = append(layer.EnvArgs, args...)
			return err
		case name == scheduleKey:
			layer.Schedule, err = f.schedule(value)
			return err
		case name == contractKey:
			layer.Contract = value.Value
			return nil
		case name == copiesKey:
			layer.Local.Copies, err = f.copies(value)
			return err
		case Find(name) == Find(Wrapper):
			a, err := f.wrappers(key, value)
			layer.Values = append(layer.Values, a)
			return err
		case Find(name) == nil && name != BatchSize && name != MinibatchSize:
			keys := append(Names(), envArgsKey, scheduleKey)
			hint := usage.Hint(name, keys, "a file takes the settings that ppotui --help lists, but not its options")
			return f.errorf(key, "unknown key %s; %s", literal.Quote(key.Value), hint)
		}
		a, err := f.assignment(key, value)
		if isEmpty(value) && Find(a.Name) != nil && Find(a.Name).Free {
			a.Value = ""
		}
		layer.Values = append(layer.Values, a)
		return err
	})
	return layer, err
}

// wrappers reads one wrapper, or a list of them.
func (f yamlFile) wrappers(key, value *yaml.Node) (Assignment, error) {
	a := Assignment{Name: key.Value, Value: value.Value, Origin: f.origin(key)}
	if value.Kind == yaml.ScalarNode {
		return a, nil
	}
	var items []string
	if err := value.Decode(&items); err != nil {
		return a, f.errorf(key, `%s must be a list of entries such as - "MODULE:NAME(ARGUMENTS)", in quotes`, Wrapper)
	}
	a.Value = joinWrappers(items)
	return a, nil
}

// envArgs reads a mapping, or a list of KEY=VALUE as on the command line.
func (f yamlFile) envArgs(node *yaml.Node) (args []envs.Arg, err error) {
	if node.Kind != yaml.SequenceNode {
		err = f.each(node, func(key, value *yaml.Node) error {
			a, err := f.assignment(key, value)
			args = append(args, envs.Arg{Key: a.Name, Value: a.Value})
			return err
		})
		return args, err
	}
	for _, item := range node.Content {
		a, err := ParseAssignment(unalias(item).Value)
		if err != nil {
			return nil, f.errorf(item, "%v", err)
		}
		args = append(args, envs.Arg{Key: a.Name, Value: a.Value})
	}
	return args, nil
}

// copies reads a mapping from the paths of files to those of their copies.
func (f yamlFile) copies(node *yaml.Node) (map[string]string, error) {
	copies := map[string]string{}
	if err := node.Decode(&copies); err != nil {
		return nil, f.errorf(node, `%s must have lines of the form "FILE: COPY"`, copiesKey)
	}
	return copies, nil
}

// schedule reads a list of mappings, each with a step and what to set there.
func (f yamlFile) schedule(node *yaml.Node) ([]Edit, error) {
	const mostEdits = 50_000
	if node.Kind != yaml.SequenceNode && !isEmpty(node) {
		return nil, f.errorf(node, `the schedule must be a list of entries such as "- {step: 500k, ent-coef: 0}"`)
	}
	edits := []Edit{} // It is not nil, so that an empty schedule replaces an earlier layer's.
	for _, entry := range node.Content {
		entryEdits, err := f.scheduleEntry(entry)
		if err != nil {
			return nil, err
		}
		edits = append(edits, entryEdits...)
		if len(edits) > mostEdits {
			return nil, f.errorf(entry, "a schedule may hold %d edits at most", mostEdits)
		}
	}
	return edits, nil
}

func (f yamlFile) scheduleEntry(entry *yaml.Node) ([]Edit, error) {
	var edits []Edit
	step := int64(-1)
	err := f.each(unalias(entry), func(key, value *yaml.Node) error {
		a, err := f.assignment(key, value)
		if err != nil {
			return err
		}
		if canonical(key.Value) != stepKey {
			edits = append(edits, Edit{Assignment: a})
			return nil
		}
		step, err = literal.Int(a.Value)
		if err != nil {
			return f.errorf(key, "step: %v", err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if step < 0 || len(edits) == 0 {
		return nil, f.errorf(entry, "a schedule entry needs a step of 0 or more, and a setting to change")
	}
	for i := range edits {
		edits[i].Step = step
	}
	return edits, nil
}
