package settings

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/ppotui/ppotui/internal/literal"
)

// Device is where to train. The zero value leaves it to the trainer.
type Device struct {
	CPU, CUDA bool
	// Ordinal is the number of a CUDA device. AnyGPU says that none was given.
	Ordinal int
	AnyGPU  bool
}

// LentDeviceVariable holds the device that a sweep or a tuning has lent to a process for its run.
// That is no setting, since it holds only for this pass on this machine.
const LentDeviceVariable = "PPOTUI_LENT_DEVICE"

const devices = "auto, cpu, cuda or cuda:N"

// IsOpen reports whether the device leaves a choice: of the CPU or a GPU, or of which GPU.
func (d Device) IsOpen() bool { return d == Device{} || d.AnyGPU }

// InForce returns the device that this process has been lent, if it has been, and otherwise d.
func (d Device) InForce() Device {
	lent, err := parseDevice(os.Getenv(LentDeviceVariable))
	if err != nil || lent == (Device{}) {
		return d
	}
	return lent
}

// String returns the device as the setting takes it.
func (d Device) String() string {
	switch {
	case d.AnyGPU:
		return "cuda"
	case d.CUDA:
		return fmt.Sprint("cuda:", d.Ordinal)
	case d.CPU:
		return "cpu"
	}
	return "auto"
}

func parseDevice(text string) (Device, error) {
	const mostDevices = 1024
	kind, number, numbered := strings.Cut(canonical(text), ":")
	ordinal, err := strconv.Atoi(number)
	switch {
	case kind == "cuda" && (!numbered || err == nil && ordinal >= 0 && ordinal < mostDevices):
		return Device{CUDA: true, Ordinal: ordinal, AnyGPU: !numbered}, nil
	case (kind == "auto" || kind == "cpu") && !numbered:
		return Device{CPU: kind == "cpu"}, nil
	}
	return Device{}, fmt.Errorf("%s is not known; choose %s", literal.Quote(text), devices)
}

// processor is a [Device].
func processor(field func(*Config) *Device) value {
	return value{
		Accepts: devices, Words: []string{"auto", "cpu", "cuda"},
		set: func(c *Config, text string) error {
			device, err := parseDevice(text)
			if err == nil {
				*field(c) = device
			}
			return err
		},
		get: func(c *Config) string { return field(c).String() },
	}
}
