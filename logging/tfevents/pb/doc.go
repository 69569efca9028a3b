// Package pb holds the messages of an event file, generated from event.proto.
package pb

//go:generate sh -c "protoc --plugin=protoc-gen-go=$(go tool -n protoc-gen-go) --go_out=paths=source_relative:. event.proto"
