package cuda_test

import (
	"testing"

	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/model/device/cuda"
	"github.com/ppotui/ppotui/model/placement"
	"github.com/ppotui/ppotui/train/gpucheck"
)

// step queues one optimiser step of a workload. Its images take no memory, since nothing reads them.
func step(gpu *cuda.Device, w placement.Workload) {
	rows := w.Samples()
	samples := &device.Samples{Inputs: device.Inputs{
		Obs:    device.Matrix{Rows: rows},
		States: device.Matrix{Rows: w.Chunks, Cols: w.Shape.StateSize()},
	}}
	learner := model.NewLearner(model.NewNetwork(w.Shape, cpu.New()).On(gpu), samples)
	_, _ = learner.Epoch(model.Plan{Minibatches: 1, Accumulation: 1}) // The device has failed from the start.
}

func TestEveryProductOfThePresetsFillsAnH100(t *testing.T) {
	const multiprocessors = 132
	// Less than 32 × 32 sums of 128 terms is not worth a block.
	const side, terms = 32, 128
	workloads, err := gpucheck.Presets()
	testenv.Must(t, err)
	for _, w := range workloads {
		products := cuda.ProductsOf(func(gpu *cuda.Device) { step(gpu, w) })
		if layout := w.Shape.Layout(); len(products) < 2*len(layout.DenseLayers) {
			t.Errorf("%s has only %d products", w.Name, len(products))
		}
		for _, p := range products {
			work := (p.Rows + side - 1) / side * ((p.Cols + side - 1) / side) * max(p.Depth/terms, 1)
			if p.Blocks < min(work, multiprocessors) {
				t.Fatalf("%s has the product %+v, with work for %d blocks", w.Name, p, work)
			}
		}
	}
}
