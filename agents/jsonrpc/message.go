// Package jsonrpc speaks JSON-RPC 2.0, one message a line, for drivers. Nothing in it waits: a call is a frame and a
// record, and its reply is a later line.
package jsonrpc

import "encoding/json"

// Object is the parameters or the result of an outgoing message.
type Object = map[string]any

// Message is a request, a notification or a reply.
type Message struct {
	Version string          `json:"jsonrpc"`
	Method  string          `json:"method,omitempty"`
	ID      json.RawMessage `json:"id,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *Error          `json:"error,omitempty"`
}

// Error is a refusal.
type Error struct {
	Code    int             `json:"code"`
	Message string          `json:"message"`
	Data    json.RawMessage `json:"data,omitempty"`
}

// Standard error codes.
const (
	MethodNotFound = -32601
	InternalError  = -32603
)

// Writer takes one frame, without its line end. An agents.Output is one.
type Writer interface {
	Write(frame []byte)
}

// Notify sends a message that has no reply.
func Notify(w Writer, method string, params any) {
	send(w, Message{Method: method, Params: Encode(params)})
}

// Reply answers a request.
func Reply(w Writer, id json.RawMessage, result any) {
	send(w, Message{ID: id, Result: Encode(result)})
}

// Refuse answers a request with an error.
func Refuse(w Writer, id json.RawMessage, code int, message string) {
	send(w, Message{ID: id, Error: &Error{Code: code, Message: message}})
}

func send(w Writer, m Message) {
	m.Version = "2.0"
	w.Write(Encode(m))
}

// Encode is the JSON of a value that is known to have one.
func Encode(v any) json.RawMessage {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}

// Decode returns as much of data as fits T. A field that is missing, or whose type has changed, is left empty.
func Decode[T any](data []byte) (v T) {
	_ = json.Unmarshal(data, &v)
	return v
}
