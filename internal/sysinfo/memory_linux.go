package sysinfo

import (
	"fmt"
	"io/fs"
	"math"
	"os"
	"path"
	"strings"
)

// Memory returns how many bytes this process can expect to get: what is
// available, within the limits that a container or a batch scheduler has set.
func Memory() int64 { return memory(os.DirFS("/")) }

func memory(root fs.FS) int64 {
	read := func(name string) string {
		data, _ := fs.ReadFile(root, name) // A file that is missing sets no limit.
		return string(data)
	}
	least := int64(math.MaxInt64)
	limit := func(text, format string, unit int64) {
		var n int64
		if _, err := fmt.Sscanf(text, format, &n); err == nil {
			least = min(least, n*unit)
		}
	}

	for line := range strings.Lines(read("proc/meminfo")) {
		limit(line, "MemAvailable: %d kB", 1024)
	}
	for line := range strings.Lines(read("proc/self/cgroup")) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) < 3 || fields[1] != "" && fields[1] != "memory" {
			continue
		}
		for group := path.Join("/", fields[2]); ; group = path.Dir(group) {
			limit(read(path.Join("sys/fs/cgroup", group, "memory.max")), "%d", 1)
			limit(read(path.Join("sys/fs/cgroup/memory", group, "memory.limit_in_bytes")), "%d", 1)
			if group == "/" {
				break
			}
		}
	}
	return least
}
