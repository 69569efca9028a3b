package model

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/model/device/cpu"
)

func randomMatrix(rows, cols int, rng *rand.Rand) device.Matrix {
	m := device.NewMatrix(rows, cols)
	for i := range m.Data {
		m.Data[i] = float32(rng.NormFloat64())
	}
	return m
}

func inFloat64(m device.Matrix) *mat.Dense {
	wide := mat.NewDense(m.Rows, m.Cols, nil)
	wide.Apply(func(i, j int, _ float64) float64 { return float64(m.Row(i)[j]) }, wide)
	return wide
}

// distanceFromOrthonormal returns the largest element of V·Vᵀ − I, or NaN.
func distanceFromOrthonormal(vectors device.Matrix) (largest float64) {
	var products mat.Dense
	products.Mul(inFloat64(vectors), inFloat64(vectors).T())
	for i := range vectors.Rows {
		products.Set(i, i, products.At(i, i)-1)
	}
	for _, value := range products.RawMatrix().Data {
		largest = max(largest, math.Abs(value))
	}
	return largest
}

func TestABasisStaysOrthonormalWhateverTheGradients(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	host := cpu.New()
	for name, spoil := range map[string]func(row, col int, value float32) float32{
		"any":           func(_, _ int, value float32) float32 { return value },
		"all alike":     func(int, int, float32) float32 { return 1 },
		"zero":          func(int, int, float32) float32 { return 0 },
		"dead units":    func(_, col int, value float32) float32 { return value * float32(col%2) },
		"unlike scales": func(_, col int, value float32) float32 { return value * float32(math.Pow(10, float64(col%12-6))) },
		"tiny":          func(_, _ int, value float32) float32 { return value * 1e-9 },
		"huge":          func(_, _ int, value float32) float32 { return value * 1e18 },
		"not finite":    func(row, col int, value float32) float32 { return value / float32(row+col) },
	} {
		for _, size := range []int{2, 17, 64, 130} {
			basis := newEigenbasis(host, size)
			for refresh := range 5 {
				gradient := randomMatrix(3, size, rng)
				for i, value := range gradient.Data {
					gradient.Data[i] = spoil(i/size, i%size, value)
				}
				basis.observe(host, gradient)
				basis.refresh(host, host)
				if distance := distanceFromOrthonormal(basis.vectors()); math.IsNaN(distance) || distance > 3e-6 {
					t.Errorf("%s, size %d: refresh %d leaves it %.2g from orthonormal", name, size, refresh, distance)
				}
			}
			hasGivenUp := slices.Equal(basis.Vectors.Host, newEigenbasis(host, size).Vectors.Host)
			if hasGivenUp && size > 2 && !slices.Contains([]string{"zero", "huge", "not finite"}, name) {
				t.Errorf("%s, size %d: the basis is the identity", name, size)
			}
		}
	}
}

func TestABasisFindsTheEigenvectors(t *testing.T) {
	const size = 12
	rng := rand.New(rand.NewPCG(3, 4))
	host := cpu.New()
	want := device.NewMatrix(size, size)
	orthogonal(want, 1, rng)
	// Each row of the gradient is an eigenvector, and shorter than the one before.
	gradient := device.NewMatrix(size, size)
	for i, value := range want.Data {
		gradient.Data[i] = value * float32(math.Pow(0.75, float64(i/size)))
	}

	basis := newEigenbasis(host, size)
	for range 30 {
		basis.observe(host, gradient)
		basis.refresh(host, host)
	}
	for i := range size {
		cosine := mat.Dot(inFloat64(want).RowView(i), inFloat64(basis.vectors()).RowView(i))
		if math.Abs(cosine) < 0.9999 {
			t.Errorf("vector %d has a cosine of %v with the eigenvector", i, cosine)
		}
	}
}

// Adam's first step is the learning rate against the sign of each gradient.
func TestAFirstStepOfSOAPByHand(t *testing.T) {
	const rate = 0.01
	rng := rand.New(rand.NewPCG(5, 6))
	host := cpu.New()
	net := NewNetwork(Spec{Inputs: 5, Hidden: []int{7}, Activation: device.Tanh, Continuous: 2}, host)
	net.Initialize(rng, 0)
	l := NewLearner(net.On(host), &device.Samples{Inputs: net.NewInputs(1)})
	l.UseSOAP()
	layer := &l.SOAP[0]
	orthogonal(layer.Outputs.vectors(), 1, rng)
	orthogonal(layer.Inputs.vectors(), 1, rng)
	if err := l.Upload(); err != nil {
		t.Fatal(err)
	}
	gradient := randomMatrix(layer.Out, layer.In, rng)
	copy(layer.Weight.Of(l.whole.params.Grads), gradient.Data)

	u, v := inFloat64(layer.Outputs.vectors()), inFloat64(layer.Inputs.vectors())
	var rotatedStep, want mat.Dense
	rotatedStep.Product(u, inFloat64(gradient), v.T())
	rotatedStep.Apply(func(_, _ int, g float64) float64 { return -math.Copysign(rate, g) }, &rotatedStep)
	want.Product(u.T(), &rotatedStep, v)
	want.Add(&want, inFloat64(layer.weights(net.Params)))

	l.control.Host[0].OptimizerConfig = device.OptimizerConfig{LearningRate: rate, Epsilon: 1e-9, Beta2: 0.99}
	l.whole.soap.chooseLayers(l, net.DenseLayers)
	l.whole.soap.beginEpoch()
	l.optimizerStep()
	if got := inFloat64(layer.weights(net.Params)); !mat.EqualApprox(got, &want, 1e-6) {
		t.Errorf("got\n%v\nwant\n%v", mat.Formatted(got), mat.Formatted(&want))
	}

	// A refresh turns the coordinates, and leaves the momentum what it was in the weights' own.
	momentum := func() *mat.Dense {
		var m mat.Dense
		m.Product(inFloat64(layer.Outputs.transposed), inFloat64(layer.weights(l.M.Host)), inFloat64(layer.Inputs.vectors()))
		return &m
	}
	before, vectorsBefore := momentum(), slices.Clone(layer.Inputs.Vectors.Host)
	l.whole.soap.refresh(host)
	if slices.Equal(layer.Inputs.Vectors.Host, vectorsBefore) || !mat.EqualApprox(momentum(), before, 1e-6) {
		t.Errorf("the momentum went from\n%v\nto\n%v", mat.Formatted(before), mat.Formatted(momentum()))
	}
}
