package placement

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
)

// Case is one check of the conformance suite. It returns what is wrong with a device, if anything.
type Case struct {
	Name string
	Run  func(device.Device) error
}

// Conformance returns the suite that every device must pass. A case works out its reference once,
// however many devices it is run on.
func Conformance() (suite []Case) {
	for _, network := range sampleNetworks {
		suite = append(suite, Case{network.name, matches(Gorgonia(), 1e-4, network.training)})
	}
	oneChoice := model.Spec{Inputs: 2, Choices: []int{4}}
	return append(suite,
		Case{"fine-tuning perceptrons", matches(Gorgonia(), 1e-4, fineTuning(small))},
		Case{"fine-tuning a trunk", matches(Gorgonia(), 1e-4, fineTuning(whole))},
		Case{"fine-tuning one choice", matches(Gorgonia(), 1e-4, fineTuning(oneChoice))},
		Case{"SOAP", matches(Gorgonia(), 1e-2, trainingWithSOAP)},
		Case{"an epoch too long for a graph", matches(cpuEngine(), 1e-4, longEpochs)},
		Case{"chunks of a thousand steps", matches(cpuEngine(), 1e-4, longChunks)},
		Case{"a step that is not finite", discardsAStepThatIsNotFinite},
		Case{"steps of padding alone", takesNoStepOnPaddingAlone},
		Case{"learners share a device", learnersShareADevice},
		Case{"actors share a device", actorsShareADevice},
		Case{"large copies", largeCopiesArriveWhole},
	)
}

func (n sampleNetwork) training() (*problem, []model.Plan) {
	p := newProblem(n.shape, n.chunks, n.length)
	if n.padded {
		p.pad()
	}
	return p, epochs(p.plan, n.chunks)
}

// epochs returns plans that reach every branch of the loss and the step. The
// third differs from the second only in its numbers, as after a live edit.
func epochs(first model.Plan, rows int) []model.Plan {
	first.LearningRate = 0.01
	second := model.Plan{
		Objective: device.Objective{PolicyCoef: 0.7, ValueCoef: 2, EntropyCoef: 0.3, Clip: 0.1, LogRatioRange: 0.25},
		OptimizerConfig: device.OptimizerConfig{
			LearningRate: 0.003, Epsilon: 1e-3, Beta2: 0.99, LogStdMin: -0.1, LogStdMax: 0.1,
		},
		Minibatches: min(5, rows), Accumulation: 2, Advantages: model.PerBatch,
	}
	third, fourth := second, first
	third.Objective = first.Objective
	third.OptimizerConfig = first.OptimizerConfig
	fourth.Advantages = model.Unnormalized
	return []model.Plan{first, second, third, fourth}
}

func fineTuning(shape model.Spec) exercise {
	return func() (*problem, []model.Plan) {
		p := newProblem(shape, 30, 1+shape.LSTMLayers)
		p.fineTune()
		return p, aroundWarmUps(p.plan)
	}
}

func trainingWithSOAP() (*problem, []model.Plan) {
	p := newProblem(whole, 30, 1+whole.LSTMLayers)
	p.usesSOAP = true
	p.plan.Minibatches = 3
	return p, aroundWarmUps(p.plan)
}

// aroundWarmUps puts a plan between two that train only the critic.
func aroundWarmUps(plan model.Plan) []model.Plan {
	warmUp := plan
	warmUp.FreezeActor = true
	return []model.Plan{warmUp, plan, warmUp}
}

func longEpochs() (*problem, []model.Plan) {
	p := newProblem(model.Spec{Inputs: 2, Continuous: 1}, 2400, 1)
	p.plan.Minibatches, p.plan.LearningRate = 1200, 1e-5
	return p, []model.Plan{p.plan, p.plan}
}

// An epoch of one of these minibatches fits a CUDA graph, and one of five does not.
func longChunks() (*problem, []model.Plan) {
	p := newProblem(model.Spec{Inputs: 2, LSTMSize: 3, LSTMLayers: 1, Continuous: 1}, 5, 1000)
	apart := p.plan
	apart.Minibatches = 5
	return p, []model.Plan{p.plan, apart}
}

func discardsAStepThatIsNotFinite(dev device.Device) error {
	p := newProblem(small, 40, 1)
	p.samples.Obs.Data[7] = float32(math.NaN())
	p.plan.Minibatches = 4
	l, err := p.newLearner(Engine{Device: dev})
	if err != nil {
		return err
	}
	stats, err := l.train(p.plan)
	if err != nil {
		return err
	}
	finite := !math.IsNaN(stats.Losses.Value + float64(slices.Max(l.net.Params)))
	if stats.Applied != 3 || stats.Skipped != 1 || stats.Losses.Samples != 30 || !finite {
		return fmt.Errorf("the epoch gives %+v", stats)
	}
	return nil
}

func takesNoStepOnPaddingAlone(dev device.Device) error {
	p := newProblem(small, 40, 1)
	p.pad()
	p.plan.Minibatches, p.plan.WeightDecay = 4, 0.1
	l, err := p.newLearner(Engine{Device: dev})
	if err != nil {
		return err
	}
	// The first epoch gives Adam its momentum, and a GPU its recording.
	for _, c := range []struct{ padding, steps int }{{0, 4}, {10, 3}, {40, 0}} {
		for _, row := range l.Order.Host[:c.padding] {
			p.samples.SampleWeights[row] = 0
		}
		before := slices.Concat(l.net.Params, l.M.Host, l.V.Host)
		stats, err := l.train(p.plan)
		if err != nil {
			return err
		}
		moved := !slices.Equal(before, slices.Concat(l.net.Params, l.M.Host, l.V.Host))
		if stats.Applied != int64(c.steps) || stats.Skipped != 0 || moved != (c.steps > 0) {
			return fmt.Errorf("%d rows of padding give %+v, and whether anything moved is %v", c.padding, stats, moved)
		}
	}
	return nil
}

// Two learners take turns on a device, as a team's do, so each must replay its own epoch.
func learnersShareADevice(dev device.Device) error {
	first, second := newProblem(whole, 4, 3), newProblem(small, 20, 1)
	together, err := trainInTurns(dev, first, second)
	if err != nil {
		return err
	}
	for i, p := range []*problem{first, second} {
		alone, err := trainInTurns(dev, p)
		if err != nil {
			return err
		}
		if !slices.Equal(together[i].net.Params, alone[0].net.Params) || slices.Equal(alone[0].net.Params, p.net.Params) {
			return fmt.Errorf("learner %d ends elsewhere than alone, or learns nothing", i)
		}
	}
	return nil
}

// trainInTurns returns a learner for each problem, after a few rounds of an epoch each.
func trainInTurns(dev device.Device, problems ...*problem) (learners []*learner, err error) {
	for _, p := range problems {
		l, err := p.newLearner(Engine{Device: dev})
		if err != nil {
			return nil, err
		}
		learners = append(learners, l)
	}
	for range 3 {
		for i, l := range learners {
			if _, err := l.train(problems[i].plan); err != nil {
				return nil, err
			}
		}
	}
	return learners, nil
}

// Several goroutines estimate values at once, a row at a time, and must get the bits of a whole batch.
func actorsShareADevice(dev device.Device) error {
	const rows, workers = 70, 3
	p := newProblem(whole, rows, 1)
	l, err := p.newLearner(Engine{Device: dev})
	if err != nil {
		return err
	}
	together, alone := make([]float32, rows), make([]float32, rows)
	if err := l.replica.NewActor(true).Values(together, p.samples.Inputs); err != nil {
		return err
	}
	var busy sync.WaitGroup
	failures := make([]error, rows)
	for first := range workers {
		actor := l.replica.NewActor(true)
		busy.Go(func() {
			for i := first; i < rows; i += workers {
				failures[i] = actor.Values(alone[i:i+1], p.samples.Slice(i, i+1))
			}
		})
	}
	busy.Wait()
	if err := cmp.Or(failures...); err != nil {
		return err
	}
	if !slices.Equal(together, alone) {
		return errors.New("a row's value depends on its batch")
	}
	return nil
}

func largeCopiesArriveWhole(dev device.Device) error {
	const size = 10_000_003
	sent, back := make([]int32, size), make([]int32, size)
	for i := range sent {
		sent[i] = int32(i)
	}
	there := device.Bytes(device.Make[int32](dev, size))
	dev.Upload(there, device.Bytes(sent))
	dev.Download(device.Bytes(back), there)
	if err := dev.Wait(); err != nil {
		return err
	}
	if !slices.Equal(back, sent) {
		return errors.New("the copy differs")
	}
	return nil
}
