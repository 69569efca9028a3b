package sysinfo

import (
	"testing"
	"testing/fstest"
)

func TestMemoryIsTheTightestLimit(t *testing.T) {
	root := fstest.MapFS{}
	for _, tt := range []struct {
		file, text string
		want       int64
	}{
		{"proc/meminfo", "MemTotal: 900 kB\nMemAvailable:     800 kB\n", 800 << 10},
		{"proc/self/cgroup", "4:memory:/old\n0::/job/step\n", 800 << 10},
		{"sys/fs/cgroup/job/step/memory.max", "max\n", 800 << 10},
		{"sys/fs/cgroup/job/memory.max", "5000\n", 5000},
		{"sys/fs/cgroup/memory/old/memory.limit_in_bytes", "4000\n", 4000},
	} {
		root[tt.file] = &fstest.MapFile{Data: []byte(tt.text)}
		if got := memory(root); got != tt.want {
			t.Errorf("with %s: got %d, want %d", tt.file, got, tt.want)
		}
	}
}
