// Package pb holds the messages of an ONNX model, generated from model.proto.
package pb

//go:generate sh -c "protoc --plugin=$(go tool -n protoc-gen-go) --go_out=paths=source_relative:. model.proto"
