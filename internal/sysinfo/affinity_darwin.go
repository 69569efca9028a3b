package sysinfo

// Affinity returns a text that is the same for processes that may use the same
// cores, which here is all of them.
func Affinity() string { return "" }
