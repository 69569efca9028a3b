package mjcf

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/ppotui/ppotui/envs/internal/mjcf/source"
	"github.com/ppotui/ppotui/internal/usage"
)

// statFile describes a file, if it can be read without blocking and within a number of bytes.
func statFile(path string, maxBytes int) (os.FileInfo, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, usage.Cause(err)
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > int64(maxBytes):
		return nil, fmt.Errorf("it is larger than %d MiB", maxBytes>>20)
	}
	return info, nil
}

func readFile(path string, maxBytes int) ([]byte, error) {
	if _, err := statFile(path, maxBytes); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(path)
	return data, usage.Cause(err)
}

// readRoot reads the outermost file, and puts the content of each included one in its place.
func (l *loader) readRoot(data []byte) {
	l.root = l.parse(data, []string{l.paths.Main})
	if l.root == nil {
		return
	}
	switch l.root.Tag {
	case "mujoco":
	case "robot":
		l.root.fail("this is a URDF file, and only MJCF is read; " +
			"open it in MuJoCo, save it as XML, and add a <freejoint> and <actuator>s")
	default:
		l.root.fail("an MJCF file starts with <mujoco>")
	}
}

// parse returns the root of a file, or nil. Its path is the last of a chain of includes.
func (l *loader) parse(data []byte, chain []string) *element {
	path := chain[len(chain)-1]
	l.files++
	l.xmlBytes += len(data)
	document, err := source.Parse(data)
	var syntax *source.SyntaxError
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")):
		l.report(&Error{Path: path, Line: 1, Problem: "it is UTF-16, which MuJoCo does not read either; save it as UTF-8"})
	case document.Root == nil:
		l.report(&Error{Path: path, Line: 1, Problem: "it is not XML; an MJCF file starts with <mujoco>"})
	case errors.As(err, &syntax):
		l.report(&Error{Path: path, Line: syntax.Line, Problem: syntax.Problem})
	default:
		return l.expand(document.Root, chain)
	}
	return nil
}

func (l *loader) expand(node *source.Element, chain []string) *element {
	e := &element{Element: node, path: chain[len(chain)-1], loader: l}
	for _, node := range node.Children {
		child := l.expand(node, chain)
		if child.Tag == "include" {
			e.children = append(e.children, l.include(child, chain)...)
		} else {
			e.children = append(e.children, child)
		}
	}
	return e
}

// include returns the elements that an <include> stands for.
func (l *loader) include(e *element, chain []string) []*element {
	name := e.required("file")
	e.finish()
	if !l.opensFiles {
		e.fail("this model cannot include files")
	}
	if l.fault != nil {
		return nil
	}

	path := l.paths.Include(e.path, name)
	data, err := readFile(path, MaxXMLBytes)
	switch {
	case err != nil:
		e.fail("cannot read %s: %v", path, err)
	case slices.ContainsFunc(chain, func(outer string) bool { return filepath.Clean(outer) == path }):
		e.fail("the includes form a cycle: %s includes itself", path)
	case l.files == MaxFiles:
		e.refuse("a model may have at most %d XML files", MaxFiles)
	case l.xmlBytes+len(data) > MaxXMLBytes:
		e.refuse("a model may have at most %d MiB of XML", MaxXMLBytes>>20)
	default:
		root := l.parse(data, append(slices.Clip(chain), path))
		if root != nil {
			return root.children
		}
	}
	return nil
}

// report keeps a fault, if it is the first.
func (l *loader) report(fault *Error) {
	if l.fault == nil {
		l.fault = fault
	}
}
