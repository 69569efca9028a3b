package onnx

import (
	"math"
	"slices"
	"testing"

	"github.com/ppotui/ppotui/internal/onnx/pb"
)

// interpret runs a graph on one row, by ONNX's definitions of the operators, so
// that the tests need no runtime. Those in e2e use a real one.
func interpret(t *testing.T, g *pb.Graph, obs []float32) []float32 {
	t.Helper()
	values := map[string][]float32{"obs": obs}
	for _, constant := range g.Initializer {
		values[constant.Name] = constant.FloatData
		for _, i := range constant.Int64Data {
			values[constant.Name] = append(values[constant.Name], float32(i))
		}
	}
	for _, node := range g.Node {
		var in [][]float32
		for _, name := range node.Input {
			if values[name] == nil {
				t.Fatalf("%s takes %s, which is not yet made", node.Name, name)
			}
			in = append(in, values[name])
		}
		if values[node.Output[0]] != nil {
			t.Fatalf("%s is made twice", node.Output[0])
		}
		values[node.Output[0]] = operate(t, node.OpType, in)
	}
	return values["action"]
}

func operate(t *testing.T, operator string, in [][]float32) []float32 {
	t.Helper()
	x := in[0]
	switch operator {
	case "Identity", "Cast":
		return x
	case "Concat":
		return slices.Concat(in...)
	case "Slice":
		return x[int(in[1][0]):int(in[2][0])]
	case "ArgMax":
		return []float32{float32(slices.Index(x, slices.Max(x)))}
	case "Gemm":
		y := slices.Clone(in[2])
		for i, weight := range in[1] {
			y[i/len(x)] += weight * x[i%len(x)]
		}
		return y
	}

	element := map[string]func(i int) float32{
		"Add":  func(i int) float32 { return x[i] + in[1][i] },
		"Sub":  func(i int) float32 { return x[i] - in[1][i] },
		"Mul":  func(i int) float32 { return x[i] * in[1][i] },
		"Max":  func(i int) float32 { return max(x[i], in[1][i]) },
		"Min":  func(i int) float32 { return min(x[i], in[1][i]) },
		"Clip": func(i int) float32 { return min(max(x[i], in[1][0]), in[2][0]) },
		"Relu": func(i int) float32 { return max(x[i], 0) },
		"Tanh": func(i int) float32 { return float32(math.Tanh(float64(x[i]))) },
	}[operator]
	if element == nil {
		t.Fatalf("the interpreter lacks %s", operator)
	}
	y := make([]float32, len(x))
	for i := range y {
		y[i] = element(i)
	}
	return y
}
