package onnx

import (
	"math"
	"slices"
	"testing"

	"github.com/ppotui/ppotui/cli/internal/onnx/pb"
)

type tensor struct {
	shape []int
	data  []float32
}

func size(shape []int) int {
	n := 1
	for _, length := range shape {
		n *= length
	}
	return n
}

func convert[To, From int | int64 | uint8 | float32 | float64](from []From) (to []To) {
	for _, x := range from {
		to = append(to, To(x))
	}
	return to
}

// shapeOf returns a port's shape for a batch of one.
func shapeOf(p *pb.Port) (shape []int) {
	for _, dim := range p.Type.TensorType.Shape.Dim {
		shape = append(shape, max(int(dim.GetFixed()), 1))
	}
	return shape
}

// interpret runs a graph on a batch of one, by ONNX's definitions of the operators,
// so that the tests need no runtime. Those in e2e use a real one. An input that
// is not given is zeros.
func interpret(t *testing.T, g *pb.Graph, inputs map[string][]float32) (outputs map[string][]float32) {
	t.Helper()
	values := map[string]tensor{}
	for _, p := range g.Input {
		values[p.Name] = tensor{shapeOf(p), make([]float32, size(shapeOf(p)))}
		copy(values[p.Name].data, inputs[p.Name])
	}
	for _, constant := range g.Initializer {
		data := slices.Concat(constant.FloatData, convert[float32](constant.Int64Data))
		values[constant.Name] = tensor{convert[int](constant.Dims), data}
	}
	for _, node := range g.Node {
		var in []tensor
		for _, name := range node.Input {
			if values[name].data == nil {
				t.Fatalf("%s takes %s, which is not yet made", node.Name, name)
			}
			in = append(in, values[name])
		}
		if values[node.Output[0]].data != nil {
			t.Fatalf("%s is made twice", node.Output[0])
		}
		values[node.Output[0]] = operate(t, node, in)
	}
	outputs = map[string][]float32{}
	for _, p := range g.Output {
		outputs[p.Name] = values[p.Name].data
		if !slices.Equal(values[p.Name].shape, shapeOf(p)) {
			t.Fatalf("%s has the shape %v, and declares %v", p.Name, values[p.Name].shape, shapeOf(p))
		}
	}
	return outputs
}

// build returns a tensor of the element at each index.
func build(shape []int, element func(index []int) float32) tensor {
	y := tensor{shape, make([]float32, size(shape))}
	index := make([]int, len(shape))
	for i := range y.data {
		rest := i
		for axis, length := range slices.Backward(shape) {
			index[axis] = rest % length
			rest /= length
		}
		y.data[i] = element(index)
	}
	return y
}

func (x tensor) at(index ...int) float32 {
	offset := 0
	for axis, i := range index {
		offset = offset*x.shape[axis] + i
	}
	return x.data[offset]
}

func operate(t *testing.T, node *pb.Node, in []tensor) tensor {
	t.Helper()
	attributes := map[string][]int{}
	for _, a := range node.Attribute {
		attributes[a.Name] = convert[int](a.Ints)
		if a.I != nil {
			attributes[a.Name] = []int{int(*a.I)}
		}
	}
	x := in[0]
	shape := slices.Clone(in[0].shape)
	switch node.OpType {
	case "Identity", "Cast":
		return x
	case "Flatten":
		return tensor{[]int{shape[0], size(shape[1:])}, x.data}
	case "Reshape":
		shape = convert[int](in[1].data)
		shape[slices.Index(shape, -1)] = len(x.data) / -size(shape)
		return tensor{shape, x.data}
	case "Concat": // With one row, the parts follow each other on either axis.
		axis := attributes["axis"][0]
		data := x.data
		for _, part := range in[1:] {
			shape[axis] += part.shape[axis]
			data = slices.Concat(data, part.data)
		}
		return tensor{shape, data}
	case "Slice":
		start, end, axis := int(in[1].data[0]), int(in[2].data[0]), int(in[3].data[0])
		shape[axis] = end - start
		return build(shape, func(index []int) float32 {
			index[axis] += start
			return x.at(index...)
		})
	case "Gather": // It takes columns.
		return build([]int{1, len(in[1].data)}, func(index []int) float32 { return x.data[int(in[1].data[index[1]])] })
	case "ReduceMean": // It averages each channel of an image.
		channels := shape[3]
		means := make([]float64, channels)
		for i, value := range x.data {
			means[i%channels] += float64(value) / float64(shape[1]*shape[2])
		}
		return tensor{[]int{1, 1, 1, channels}, convert[float32](means)}
	case "Transpose":
		from := make([]int, len(shape))
		for axis, old := range attributes["perm"] {
			shape[axis] = x.shape[old]
		}
		return build(shape, func(index []int) float32 {
			for axis, old := range attributes["perm"] {
				from[old] = index[axis]
			}
			return x.at(from...)
		})
	case "ArgMax":
		return tensor{[]int{1, 1}, []float32{float32(slices.Index(x.data, slices.Max(x.data)))}}
	case "Where":
		return build(shape, func(index []int) float32 {
			if x.at(index...) == 0 {
				return in[2].data[0]
			}
			return in[1].at(index...)
		})
	case "Gemm":
		y := slices.Clone(in[2].data)
		for i, weight := range in[1].data {
			y[i/len(x.data)] += weight * x.data[i%len(x.data)]
		}
		return tensor{[]int{1, len(y)}, y}
	case "Conv":
		return convolve(x, in[1], in[2], attributes["strides"])
	}
	return operateOnElements(t, node.OpType, in)
}

func convolve(x, weight, bias tensor, strides []int) tensor {
	stops := func(axis int) int { return (x.shape[2+axis]-weight.shape[2+axis])/strides[axis] + 1 }
	return build([]int{1, weight.shape[0], stops(0), stops(1)}, func(y []int) float32 {
		sum := bias.data[y[1]]
		for channel := range weight.shape[1] {
			for down := range weight.shape[2] {
				for across := range weight.shape[3] {
					sum += weight.at(y[1], channel, down, across) * x.at(0, channel, y[2]*strides[0]+down, y[3]*strides[1]+across)
				}
			}
		}
		return sum
	})
}

// operateOnElements broadcasts only along the leading axes, which is all that one row needs.
func operateOnElements(t *testing.T, operator string, in []tensor) tensor {
	t.Helper()
	element := map[string]func(a, b float64) float64{
		"Add": func(a, b float64) float64 { return a + b },
		"Sub": func(a, b float64) float64 { return a - b },
		"Mul": func(a, b float64) float64 { return a * b },
		"Div": func(a, b float64) float64 { return a / b },
		"Max": math.Max, "Min": math.Min,
		"Equal":    func(a, b float64) float64 { return map[bool]float64{true: 1}[a == b] },
		"Clip":     func(a, low float64) float64 { return min(max(a, low), float64(in[2].data[0])) },
		"Round":    func(a, _ float64) float64 { return math.RoundToEven(a) },
		"Relu":     func(a, _ float64) float64 { return max(a, 0) },
		"Elu":      func(a, _ float64) float64 { return max(a, 0) + math.Expm1(min(a, 0)) },
		"Tanh":     func(a, _ float64) float64 { return math.Tanh(a) },
		"Softsign": func(a, _ float64) float64 { return a / (1 + math.Abs(a)) },
		"Sigmoid":  func(a, _ float64) float64 { return 1 / (1 + math.Exp(-a)) },
	}[operator]
	if element == nil {
		t.Fatalf("the interpreter lacks %s", operator)
	}
	a, b := in[0].data, in[min(1, len(in)-1)].data
	y := tensor{slices.Clone(in[0].shape), make([]float32, max(len(a), len(b)))}
	y.shape[len(y.shape)-1] *= len(y.data) / len(a)
	for i := range y.data {
		y.data[i] = float32(element(float64(a[i%len(a)]), float64(b[i%len(b)])))
	}
	return y
}
