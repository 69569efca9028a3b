package device

// Beta1 is the decay rate of Adam's first moment.
const Beta1 = 0.9

// OptimizerConfig holds the settings of an optimiser step. adamw.go in package model has the equations.
type OptimizerConfig struct {
	LearningRate, Epsilon, WeightDecay float64
	// Beta2 is the decay rate of the second moment.
	Beta2 float64
	// MaxGradNorm is 0 for no clipping.
	MaxGradNorm float64
	// Each step ends by clamping the log-std to these.
	LogStdMin, LogStdMax float64
	// FreezeActor leaves the actor's own parameters, and their moments, as they are.
	FreezeActor bool
}

// Parameters are the vectors that an optimiser step works on.
type Parameters struct {
	// Values, their Grads and Adam's moments M and V all have the same layout.
	Values, Grads, M, V []float32
	// LogStd is a part of Values.
	LogStd []float32
	// Values[ActorStart:ActorEnd] is the actor's own parameters, including the log-std.
	ActorStart, ActorEnd int
}
