package mesh

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// ReadOBJ reads the text of a Wavefront OBJ file. As in MuJoCo, it takes every vertex,
// but only the faces of the first object or group.
func ReadOBJ(text string) (*Mesh, error) {
	m := &Mesh{}
	pastFirstObject := false
	number := 0
	for line := range strings.Lines(strings.TrimPrefix(text, "\uFEFF")) {
		number++
		line, _, _ = strings.Cut(line, "#")
		fields := strings.Fields(line)
		if len(fields) == 0 {
			continue
		}
		var err error
		keyword := fields[0]
		switch {
		case keyword == "v":
			err = m.addVertex(fields[1:])
		case keyword == "f" && !pastFirstObject:
			err = m.addPolygon(fields[1:])
		case keyword == "o" || keyword == "g":
			pastFirstObject = len(m.Faces) > 0
		}
		if err != nil {
			return nil, fmt.Errorf("its line %d: %w", number, err)
		}
	}
	return m, m.Check()
}

func (m *Mesh) addVertex(fields []string) error {
	var xyz [3]float64
	if len(fields) < len(xyz) {
		return errors.New("a vertex needs three numbers")
	}
	for i := range xyz {
		var err error
		xyz[i], err = strconv.ParseFloat(fields[i], 64)
		if err != nil {
			return fmt.Errorf("%.30q is not a number", fields[i])
		}
	}
	m.Vertices = append(m.Vertices, Vertex(xyz[0], xyz[1], xyz[2]))
	return nil
}

// addPolygon adds a fan of triangles. Each field is VERTEX or VERTEX/TEXTURE/NORMAL, counted
// from 1, or back from the last vertex so far.
func (m *Mesh) addPolygon(fields []string) error {
	corners := make([]int, len(fields))
	for i, field := range fields {
		vertex, _, _ := strings.Cut(field, "/")
		n, err := strconv.Atoi(vertex)
		switch {
		case err != nil:
			return fmt.Errorf("%.30q is not the number of a vertex", field)
		case n < 0:
			corners[i] = len(m.Vertices) + n
		default:
			corners[i] = n - 1
		}
	}
	for i := 2; i < len(corners); i++ {
		m.Faces = append(m.Faces, Face{corners[0], corners[i-1], corners[i]})
	}
	return nil
}
