// Package pb holds the messages of an event file, generated from event.proto.
//
// This package is not part of ppotui's stable API, and may change.
package pb

//go:generate sh -c "protoc --plugin=$(go tool -n protoc-gen-go) --go_out=paths=source_relative:. event.proto"
