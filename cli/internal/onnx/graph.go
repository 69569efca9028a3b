package onnx

import (
	"fmt"

	"github.com/ppotui/ppotui/cli/internal/onnx/pb"
)

// graph builds an ONNX graph, a node at a time. It knows nothing of policies.
type graph struct{ *pb.Graph }

// value names a tensor in a graph.
type value = string

// batch stands in a port's shape for the axis that may have any length.
const batch = -1

// input declares an input.
func (g graph) input(name string, element pb.Element, shape ...int) value {
	g.Input = append(g.Input, port(name, element, shape))
	return name
}

// output gives x out under a name.
func (g graph) output(name string, x value, element pb.Element, shape ...int) {
	g.Node = append(g.Node, &pb.Node{Name: name, OpType: "Identity", Input: []value{x}, Output: []value{name}})
	g.Output = append(g.Output, port(name, element, shape))
}

func port(name string, element pb.Element, shape []int) *pb.Port {
	var dims []*pb.Port_Dimension
	for _, n := range shape {
		dim := &pb.Port_Dimension{Size: &pb.Port_Dimension_Fixed{Fixed: int64(n)}}
		if n == batch {
			dim.Size = &pb.Port_Dimension_Named{Named: "batch"}
		}
		dims = append(dims, dim)
	}
	tensor := &pb.Port_TensorType{ElemType: element, Shape: &pb.Port_Shape{Dim: dims}}
	return &pb.Port{Name: name, Type: &pb.Port_Type{TensorType: tensor}}
}

// floats adds a constant, which is a scalar if it has no shape.
func (g graph) floats(name string, data []float32, shape ...int) value {
	t := &pb.Tensor{Name: name, DataType: pb.Element_FLOAT, FloatData: data}
	for _, n := range shape {
		t.Dims = append(t.Dims, int64(n))
	}
	g.Initializer = append(g.Initializer, t)
	return name
}

// vector adds a constant that is broadcast over the batch.
func (g graph) vector(name string, data []float32) value { return g.floats(name, data, len(data)) }

// integers adds a constant vector of int64.
func (g graph) integers(data ...int) value {
	name := fmt.Sprint("integers_", len(g.Initializer))
	t := &pb.Tensor{Name: name, DataType: pb.Element_INT64, Dims: []int64{int64(len(data))}}
	for _, i := range data {
		t.Int64Data = append(t.Int64Data, int64(i))
	}
	g.Initializer = append(g.Initializer, t)
	return t.Name
}

// node adds one of ONNX's operators, and returns its result.
func (g graph) node(operator string, inputs []value, attributes ...*pb.Attribute) value {
	name := fmt.Sprint(operator, "_", len(g.Node))
	node := &pb.Node{Name: name, OpType: operator, Input: inputs, Output: []value{name}, Attribute: attributes}
	g.Node = append(g.Node, node)
	return name
}

// apply adds an operator that needs no attributes.
func (g graph) apply(operator string, inputs ...value) value { return g.node(operator, inputs) }

func attribute(name string, i int64) *pb.Attribute {
	return &pb.Attribute{Name: name, Type: pb.Attribute_INT, I: &i}
}

func list(name string, values ...int) *pb.Attribute {
	a := &pb.Attribute{Name: name, Type: pb.Attribute_INTS}
	for _, i := range values {
		a.Ints = append(a.Ints, int64(i))
	}
	return a
}

// linear returns x·weightᵀ + bias.
func (g graph) linear(x, weight, bias value) value {
	return g.node("Gemm", []value{x, weight, bias}, attribute("transB", 1))
}

// slice returns x from start up to end along an axis.
func (g graph) slice(x value, axis, start, end int) value {
	return g.apply("Slice", x, g.integers(start), g.integers(end), g.integers(axis))
}

// columns returns the columns of x from start up to end.
func (g graph) columns(x value, start, end int) value { return g.slice(x, 1, start, end) }

// gatherColumns returns the listed columns of x.
func (g graph) gatherColumns(x value, columns []int32) value {
	indices := make([]int, len(columns))
	for i, column := range columns {
		indices[i] = int(column)
	}
	return g.node("Gather", []value{x, g.integers(indices...)}, attribute("axis", 1))
}

// reshape gives x a shape, in which -1 stands for whatever length is left.
func (g graph) reshape(x value, shape ...int) value {
	return g.apply("Reshape", x, g.integers(shape...))
}

// transpose puts the axes of x in a new order.
func (g graph) transpose(x value, order ...int) value {
	return g.node("Transpose", []value{x}, list("perm", order...))
}

// clip keeps x within ±limit. Its constants' names start with name.
func (g graph) clip(x value, name string, limit float32) value {
	return g.apply("Clip", x, g.floats(name+".low", []float32{-limit}), g.floats(name+".high", []float32{limit}))
}

// argMax returns a column with the place of the first largest value in each row of x.
func (g graph) argMax(x value) value {
	return g.node("ArgMax", []value{x}, attribute("axis", 1), attribute("keepdims", 1))
}

// join returns matrices side by side.
func (g graph) join(parts ...value) value { return g.concat(1, parts...) }

func (g graph) concat(axis int64, parts ...value) value {
	return g.node("Concat", parts, attribute("axis", axis))
}

func (g graph) cast(x value, to pb.Element) value {
	return g.node("Cast", []value{x}, attribute("to", int64(to)))
}
