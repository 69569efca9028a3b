package mesh

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"

	"github.com/ppotui/ppotui/envs/internal/physics"
)

// A binary STL file has a header that ends with the number of faces. Each face is a normal, three
// vertices and two spare bytes.
const (
	stlHeaderSize = 84
	stlVectorSize = 12
	stlFaceSize   = 4*stlVectorSize + 2
)

// ReadSTL reads a binary STL file. Faces share the vertices that are equal.
func ReadSTL(data []byte) (*Mesh, error) {
	if !isBinarySTL(data) {
		if bytes.HasPrefix(bytes.TrimSpace(data), []byte("solid")) {
			return nil, errors.New("it is text, or is cut short; like MuJoCo, this reads only binary STL")
		}
		return nil, errors.New("it is not a whole binary STL file")
	}

	m := &Mesh{}
	numbers := map[physics.Vec]int{}
	for rest := data[stlHeaderSize:]; len(rest) > 0; rest = rest[stlFaceSize:] {
		var face Face
		for i := range face {
			vertex := readSTLVector(rest[(1+i)*stlVectorSize:])
			number, known := numbers[vertex]
			if !known {
				number = len(m.Vertices)
				numbers[vertex] = number
				m.Vertices = append(m.Vertices, vertex)
			}
			face[i] = number
		}
		m.Faces = append(m.Faces, face)
	}
	return m, m.Check()
}

func isBinarySTL(data []byte) bool {
	if len(data) < stlHeaderSize {
		return false
	}
	faces := int64(binary.LittleEndian.Uint32(data[stlHeaderSize-4:]))
	return int64(len(data)) == stlHeaderSize+faces*stlFaceSize
}

func readSTLVector(data []byte) physics.Vec {
	coordinate := func(i int) float64 {
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:])))
	}
	return physics.Vec{X: coordinate(0), Y: coordinate(1), Z: coordinate(2)}
}
