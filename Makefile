# build and test need only Go. The other targets install their tools with .ci/tools.
WITH_TOOLS = tools=$$(bash .ci/tools) && export PATH="$$tools:$$PATH" &&
CONCURRENT = ./cli ./train $(addprefix ./internal/,history logging policy ppo protocol remote rollout run)
FUZZTIME = 20s

.PHONY: build test lint race portable e2e fuzz bench generate golden

build:
	go build -o ppotui .

test:
	go test ./...

lint:
	@unformatted=$$(gofmt -l .) && test -z "$$unformatted" || { echo "gofmt would change: $$unformatted"; exit 1; }
	go vet -tags e2e ./...
	go mod tidy -diff
	$(WITH_TOOLS) golangci-lint run && ruff check && ruff format --check && mypy

race:
	go test -race -short $(CONCURRENT)

# The kernels' Go twin must train too, the assembly must be what its generator
# writes, and other systems must build.
portable:
	go test -tags purego ./internal/device/... ./internal/model/... ./internal/ppo
	cd internal/device/cpu && go run ./gen -pkg cpu | tail -n +2 >.generated && tail -n +2 kernels_amd64.s | cmp - .generated; \
		status=$$?; rm -f .generated; exit $$status
	GOOS=darwin GOARCH=arm64 go build -o /dev/null .

e2e:
	$(WITH_TOOLS) go test -tags e2e -count=1 -timeout 12m -v ./e2e

fuzz:
	@grep -r --include='*_test.go' -o '^func Fuzz[A-Za-z]*' . | while IFS=: read -r file name; do \
		go test -run '^$$' -fuzz "^$${name#func }$$" -fuzztime $(FUZZTIME) "$$(dirname "$$file")" || exit 1; \
	done

bench: build
	$(WITH_TOOLS) python bench/speed.py && python bench/cockpit.py && python bench/returns.py

# It needs protoc.
generate:
	go generate ./...
	go test ./internal/settings -run Reference -update

golden:
	$(WITH_TOOLS) python e2e/record_golden.py internal/tasks/testdata
