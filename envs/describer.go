package envs

// Describer is an [Env] that has something to tell whoever runs its policy elsewhere,
// such as the order of a robot's joints.
type Describer interface {
	// Metadata returns the entries that an exported model's metadata gets.
	Metadata() map[string]string
}
