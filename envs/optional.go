package envs

// Shaped is an [Env] whose reward is a weighted sum of named terms. A run can edit the
// weights while it trains, like any live setting.
//
// For a term NAME, the factory must read the weight from the argument reward_NAME. If the
// term's weighted sum over an episode is also the statistic reward_NAME, it gets a curve.
type Shaped interface {
	// RewardTerms returns the terms with their present weights, always in the same order.
	RewardTerms() []RewardTerm
	// SetRewardWeight changes the weight of the term at an index, from the next step on.
	// It must have the same effect as the argument. A weight is no part of a [Saver]'s state.
	SetRewardWeight(term int, weight float64)
}

// RewardTerm is one part of a [Shaped] environment's reward.
type RewardTerm struct {
	// Name is in lower case, with underscores.
	Name string
	// Weight is negative for a penalty.
	Weight float64
}

// Driven is an [Env] whose policy follows commands, such as a speed, which a user can give
// with the keys of the Policy page. Instances that train or evaluate are never driven.
type Driven interface {
	// Commands returns the commands as they stand, always in the same order. Up to three have
	// keys: ↑ and ↓ for the first, the comma and the full stop for the second, and ← and → for
	// the third, or for the second of two. Up and left are positive.
	Commands() []Command
	// Drive holds the commands at a value each, across resets too, and stops any disturbance
	// such as a push. They show in the next step's observation. With nil, the task
	// chooses its own commands again.
	Drive(asked []float64)
}

// Command is something that a [Driven] environment's policy is told to do.
type Command struct {
	Name, Unit string
	// Asked is within ±Limit, and Actual is what the policy makes of it.
	Limit, Asked, Actual float64
}

// Noter is an [Env] with something that its user should know. A run reports it at its start.
type Noter interface {
	// Notes returns short sentences on what the environment has assumed or simplified.
	Notes() []string
}
