package cuda

import (
	"cmp"
	"errors"
	"fmt"
	"os"
)

const (
	// minDriver is the CUDA version, as 1000·major + 10·minor, that brought the
	// newest call in use, cuGraphInstantiateWithFlags. minRelease is its driver's.
	minDriver  = 11_040
	minRelease = 470
	// minCapability is the PTX's target.
	minCapability = 70
)

// Info describes a GPU.
type Info struct {
	Ordinal int
	Name    string
	// Capability is the compute capability, as 10·major + minor.
	Capability int
	Memory     int64
	busID      string
}

// System is the driver, and the GPUs that it offers.
type System struct {
	// Version is the newest CUDA that the driver supports, such as "12.6".
	Version string
	GPUs    []Info
}

func versionText(version int) string { return fmt.Sprintf("%d.%d", version/1000, version%1000/10) }

// tooOld returns the error for a driver that is too old. evidence says how that is known.
func tooOld(evidence string) error {
	return fmt.Errorf("the NVIDIA driver is too old: %s, and ppotui needs CUDA %s (release %d or later)",
		evidence, versionText(minDriver), minRelease)
}

// Discover returns at least one GPU, or an error that says why there is none to use.
func Discover() (System, error) {
	s, err := askDriver()
	switch {
	case err == nil:
		return s, nil
	case len(s.GPUs) == 0 && !hasHardware(os.DirFS("/")):
		return System{}, fmt.Errorf("%w, and %w", ErrNoHardware, err)
	}
	return System{}, err
}

// askDriver returns the GPUs that the driver sees, even if they cannot be used.
func askDriver() (s System, err error) {
	api, err := newDriver()
	if err != nil {
		return s, err
	}
	version, versionErr := api.version()
	s.Version = versionText(version)
	if versionErr == nil && version < minDriver {
		versionErr = tooOld("it supports CUDA " + s.Version)
	}
	count, err := api.count()
	if err == nil && count == 0 {
		err = noDevice
	}
	for ordinal := 0; ordinal < count && err == nil; ordinal++ {
		var info Info
		info, err = describe(api, ordinal)
		s.GPUs = append(s.GPUs, info)
	}
	return s, cmp.Or(versionErr, err)
}

func describe(api driver, ordinal int) (Info, error) {
	name, nameErr := api.name(ordinal)
	memory, err := api.totalMemory(ordinal)
	get := func(a attribute) int {
		value, attributeErr := api.attribute(ordinal, a)
		err = cmp.Or(err, attributeErr)
		return value
	}
	info := Info{
		Ordinal:    ordinal,
		Name:       name,
		Memory:     memory,
		Capability: 10*get(capabilityMajor) + get(capabilityMinor),
		busID:      fmt.Sprintf("%08X:%02X:%02X.0", get(pciDomain), get(pciBus), get(pciDevice)),
	}
	return info, cmp.Or(nameErr, err)
}

func find(ordinal int) (Info, error) {
	s, err := Discover()
	switch {
	case err != nil:
		return Info{}, err
	case ordinal >= len(s.GPUs):
		return Info{}, fmt.Errorf("there is no such GPU: the driver finds %d, numbered from 0", len(s.GPUs))
	case s.GPUs[ordinal].Capability < minCapability:
		return Info{}, errors.New("the " + s.GPUs[ordinal].Name + " is too old: ppotui needs compute capability 7.0")
	}
	return s.GPUs[ordinal], nil
}
