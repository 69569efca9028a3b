package envs

// Describer is an [Env] that has something to tell whoever runs its policy elsewhere,
// such as the order of a robot's joints.
type Describer interface {
	// Metadata returns the entries that an exported model's metadata gets. The keys
	// env, env_args, step, observation, agent and spaces are taken.
	Metadata() map[string]string
}
