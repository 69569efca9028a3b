# build, test and gpu-check use what the machine has. The other targets install their tools with .ci/tools.
WITH_TOOLS = tools=$$(bash .ci/tools) && export PATH="$$tools:$$PATH" &&
WITH_CUDA = cuda=$$(bash .ci/tools cuda) && export PATH="$$cuda:$$PATH" && kit="$$cuda/../targets/x86_64-linux" && \
	export CGO_ENABLED=1 CGO_CFLAGS="-O2 -I$$kit/include" CGO_LDFLAGS="-L$$kit/lib/stubs -Wl,-z,lazy" &&
ON_DOUBLE = LD_LIBRARY_PATH="$(CURDIR)/build/double"
ON_ARM64 = CGO_ENABLED=0 GOOS=linux GOARCH=arm64
ON_MAC = CGO_ENABLED=0 GOOS=darwin GOARCH=arm64
# These packages have files that a build for Linux on amd64 leaves out.
PER_SYSTEM = $(shell find . -name '*_darwin.go' -o -name '*_arm64.go' | grep -v '^./build/' | xargs -n 1 dirname | sort -u)
# purego links a binary dynamically, so it needs arm64's C library.
QEMU = qemu-aarch64 -L /usr/aarch64-linux-gnu
CUDA = model/device/cuda
# nvcc stamps its own version of PTX, which older drivers refuse. The kernels use
# nothing newer than 6.0, and with that in the header ptxas holds them to it.
COMPILE_KERNELS = mkdir -p build && nvcc -ptx -arch=compute_70 $(CUDA)/kernels/kernels.cu -o build/nvcc.ptx && \
	sed 's/^\.version .*/.version 6.0/' build/nvcc.ptx >
PYTHON = python3
# The race detector runs on each package that names a goroutine, a channel or a lock, and on two more.
# It would take minutes over the arithmetic of the tasks and of model/placement; make cuda runs it
# on the one test there that shares a device.
CONCURRENT = ./train ./internal/ranks $(filter-out ./e2e ./envs/internal/% ./model/placement %/pb,$(shell \
	grep -rlE --include='*.go' '^[[:space:]]*go [a-zA-Z]|[^a-zA-Z]chan[ <]|"sync(/atomic)?"' . | xargs -n 1 dirname | sort -u))
# These tests spend their time on sums and pictures, in goroutines that other tests start too.
MOSTLY_ARITHMETIC = Learn|Recalls|FineTun|FindOneProcess|HealthWaits|DoctorAndBench|TestAReport|TestVideosChange
# Without this, each test binary sleeps for a second before it exits.
WITH_RACE = CGO_ENABLED=1 GORACE=atexit_sleep_ms=0
DOUBLE = build/double/libcuda.so.1
FUZZTIME = 20s
COMMA = ,
# Go's own limit of ten minutes is too short for a slow or busy machine.
GO_TEST = go test -timeout 60m
# Vetting under other flags would check every dependency again, and lint has vetted this code.
GO_RETEST = $(GO_TEST) -vet=off

# Its arguments are a build tag and some packages. golangci-lint spends much of its time collecting garbage.
LINT_GO = $(WITH_TOOLS) go vet -tags $(1) $(2) && GOGC=400 GOMEMLIMIT=3GiB golangci-lint run --build-tags $(1) $(2)

# A cache shared between checkouts holds the paths of others, and then misreports.
export GOLANGCI_LINT_CACHE = $(CURDIR)/build/lint-cache

.PHONY: build test lint race portable cuda double e2e e2e-long e2e-fixtures release gpu-check ptx fuzz bench generate golden

build:
	go build -o ppotui .

test:
	$(GO_TEST) ./...

lint:
	@unformatted=$$(gofmt -l .) && test -z "$$unformatted" || { echo "gofmt would change: $$unformatted"; exit 1; }
	go mod tidy -diff
	$(WITH_TOOLS) ruff check && ruff format --check && mypy
	$(call LINT_GO,e2e$(COMMA)assembled,./...)
	$(call LINT_GO,purego,./model/device/cpu ./envs/internal/lanes)
	$(WITH_CUDA) $(call LINT_GO,cu,./$(CUDA))
	export $(ON_MAC) && $(call LINT_GO,e2e,$(PER_SYSTEM))

race:
	$(WITH_RACE) $(GO_RETEST) -race -short -skip '$(MOSTLY_ARITHMETIC)' $(CONCURRENT)

# The kernels' Go twin must train too, the assembly must be what its generator
# writes, NEON's must work under emulation, and other systems must build.
portable:
	$(GO_RETEST) -tags purego ./model/device/... ./model/placement
	$(GO_RETEST) -tags purego -short ./train/ppo -run 'Learn|Bits'
	$(GO_RETEST) -tags purego ./envs/builtin -run MatchGymnasium
	mkdir -p build/neon
	cd model/device/cpu && go run ./gen -pkg cpu | tail -n +2 >"$(CURDIR)/build/kernels_amd64.s"
	tail -n +2 model/device/cpu/kernels_amd64.s | cmp - build/kernels_amd64.s
	go run ./model/device/cpu/genarm64 build/neon
	for file in kernels_arm64.s kernels_arm64.go; do cmp build/neon/$$file model/device/cpu/$$file || exit 1; done
	$(GO_RETEST) -tags e2e -run AVX512 ./envs/internal/lanes
	$(ON_ARM64) $(GO_RETEST) -exec '$(QEMU)' ./model/device/cpu ./envs/internal/lanes
	$(ON_ARM64) $(GO_RETEST) -exec '$(QEMU)' ./envs/internal/physics/sim -run SameBits
	$(ON_ARM64) $(GO_RETEST) -exec '$(QEMU)' ./envs/builtin -run MatchGymnasium
	$(ON_ARM64) $(GO_RETEST) -exec '$(QEMU)' ./model/placement \
		-run 'Conformance/(hopper|mixed|chunks_of_a_step|one_convolution|not_finite|actors_share)|AllocateNothing'
	$(ON_MAC) go build -ldflags=-w -o /dev/null .

# The PTX must be what the source compiles to, and spill no register, with an older ptxas
# too. The kernels must pass the conformance tests on the test double, through both drivers.
cuda: $(DOUBLE)
	$(WITH_CUDA) $(COMPILE_KERNELS) build/kernels.ptx && cmp build/kernels.ptx $(CUDA)/kernels.ptx
	new=$$(bash .ci/tools cuda) && old=$$(bash .ci/tools ptxas) && \
		for ptxas in "$$new/ptxas" "$$old/ptxas"; do for arch in sm_70 sm_80 sm_90; do \
			"$$ptxas" -arch=$$arch --warn-on-spills --warn-on-local-memory-usage --warning-as-error -o /dev/null $(CUDA)/kernels.ptx || exit 1; \
		done; done
	$(WITH_CUDA) $(GO_RETEST) -tags assembled ./$(CUDA) -run InnerLoop
	$(ON_DOUBLE) $(GO_RETEST) -count=1 ./model/placement ./train/gpucheck -cuda
	$(WITH_CUDA) $(ON_DOUBLE) $(GO_RETEST) -count=1 -tags cu ./model/placement -cuda -skip Spoiled
	$(WITH_RACE) $(ON_DOUBLE) $(GO_RETEST) -count=1 -race -run Conformance/actors_share ./model/placement -cuda

double: $(DOUBLE)

$(DOUBLE): $(wildcard $(CUDA)/double/* $(CUDA)/kernels/*)
	mkdir -p build/double build/stub
	$(WITH_CUDA) ln -sf "$$kit/lib/stubs/libcuda.so" build/stub/libcuda.so.1 && \
		g++ -std=c++20 -O3 -march=native -Wall -Wextra -Werror -Wno-unknown-pragmas -Wno-array-bounds -U_FORTIFY_SOURCE -fcf-protection=none \
			-shared -fPIC -Wl,-soname,libcuda.so.1 -isystem "$$kit/include" $(CUDA)/double/*.cpp -o $@
	ln -sf libcuda.so.1 build/double/libcublas.so.12
	ln -sf libcuda.so.1 build/double/libnvidia-ml.so.1

# For a machine with a real GPU. It needs Go, and a PYTHON whose PyTorch has CUDA.
gpu-check: build
	mkdir -p build && rm -f build/gpu-report.txt
	./ppotui doctor --gpu-report build/gpu-report.txt
	$(PYTHON) bench/torch_update.py
	$(PYTHON) bench/torch_update.py --presets

e2e: $(DOUBLE)
	$(WITH_CUDA) go build -tags cu -ldflags=-w -o build/ppotui-cu .
	$(WITH_TOOLS) bash .ci/e2e quick '$(value RUN)'

e2e-long:
	$(WITH_TOOLS) bash .ci/e2e long '$(value RUN)'

# The long tests, which also store the policies and the curves that the quick ones use.
e2e-fixtures:
	$(WITH_TOOLS) PPOTUI_E2E_STORE=1 bash .ci/e2e long '$(value RUN)'

# GoReleaser would take the latest tag of any kind, and fail on one that is not a version.
release: export GORELEASER_CURRENT_TAG = $(shell git describe --tags --abbrev=0 --match 'v[0-9]*' 2>/dev/null || echo v0.0.0)
release: export REVISION = $(shell TZ=UTC git log -1 --format=%cd.g%h --date=format-local:%Y%m%d%H%M%S)
release:
	tools=$$(bash .ci/tools release) && "$$tools/goreleaser" release --snapshot --clean

fuzz:
	@grep -r --include='*_test.go' -o '^func Fuzz[A-Za-z]*' . | while IFS=: read -r file name; do \
		go test -run '^$$' -fuzz "^$${name#func }$$" -fuzztime $(FUZZTIME) "$$(dirname "$$file")" || exit 1; \
	done

bench: build
	$(WITH_TOOLS) python bench/speed.py && python bench/cores.py && python bench/soak.py && python bench/networks.py && python bench/physics.py && \
		python bench/screen.py && python bench/bridge.py && python bench/parallel.py && \
		rm -rf build/returns && python bench/returns.py train build/returns && python bench/returns.py page build/returns

# It needs protoc.
generate:
	go generate ./...
	go test ./internal/settings -run Reference -update

ptx:
	$(WITH_CUDA) $(COMPILE_KERNELS) $(CUDA)/kernels.ptx

golden:
	$(WITH_TOOLS) PYTHONPATH=cli/internal/verify python e2e/record_golden.py envs/builtin/testdata
	$(WITH_TOOLS) python e2e/record_mjcf.py --every 30 envs/internal/mjcf/testdata envs/internal/mjcf/testdata/*.xml
