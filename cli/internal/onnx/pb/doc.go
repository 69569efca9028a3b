// Package pb holds the messages of an ONNX model, generated from model.proto.
package pb

//go:generate sh -c "protoc --plugin=protoc-gen-go=$(go tool -n protoc-gen-go) --go_out=paths=source_relative:. model.proto"
