package classic

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"unicode/utf8"

	"perch/agents"
)

const (
	// maxMessage fits the longest prompt however its characters are escaped.
	maxMessage = 6*agents.MaxPromptBytes + 64<<10
	maxName    = 120
)

// fault is one entry of a 422, in the shape that FastAPI gives it.
type fault struct {
	Type    string `json:"type"`
	Loc     []any  `json:"loc"`
	Message string `json:"msg"`
	Input   any    `json:"input"`
}

// body is a request's JSON object, and the faults found in it so far.
type body struct {
	fields map[string]any
	faults []fault
}

func readBody(r *http.Request) (*body, error) {
	data, err := io.ReadAll(r.Body)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, &refusal{http.StatusRequestEntityTooLarge, "The request is too large. A prompt may be 1 MiB."}
	} else if err != nil {
		return nil, refuse("There was an error parsing the body")
	}
	b := &body{}
	var value any
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	if len(data) > 0 {
		err = json.Unmarshal(data, &value)
	}
	b.fields, _ = value.(map[string]any)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		b.faults = []fault{{"json_invalid", []any{"body", syntax.Offset - 1}, "JSON decode error", struct{}{}}}
	} else if value == nil {
		b.faults = []fault{{"missing", []any{"body"}, "Field required", nil}}
	} else if b.fields == nil {
		b.faults = []fault{
			{"model_attributes_type", []any{
				"body",
			}, "Input should be a valid dictionary or object to extract fields from", value},
		}
	}
	return b, b.err()
}

func (b *body) err() error {
	if len(b.faults) == 0 {
		return nil
	}
	return &refusal{http.StatusUnprocessableEntity, b.faults}
}

func (b *body) reject(field, kind, message string) {
	input, present := b.fields[field]
	if !present {
		input = b.fields
	}
	b.faults = append(b.faults, fault{kind, []any{"body", field}, message, input})
}

// text is a string field that must be there and not be empty. A limit of 0 is none.
func (b *body) text(field string, limit int) string {
	value, present := b.fields[field]
	text, isText := value.(string)
	switch {
	case !present:
		b.reject(field, "missing", "Field required")
	case !isText:
		b.reject(field, "string_type", "Input should be a valid string")
	case text == "":
		b.reject(field, "string_too_short", "String should have at least 1 character")
	case limit > 0 && utf8.RuneCountInString(text) > limit:
		b.reject(field, "string_too_long", fmt.Sprintf("String should have at most %d characters", limit))
	}
	return text
}

// flag is an optional boolean, in any spelling that the original takes.
func (b *body) flag(field string) *bool {
	if b.fields[field] == nil {
		return nil
	}
	switch strings.ToLower(fmt.Sprint(b.fields[field])) {
	case "true", "t", "yes", "y", "on", "1":
		return new(true)
	case "false", "f", "no", "n", "off", "0":
		return new(false)
	}
	b.reject(field, "bool_parsing", "Input should be a valid boolean, unable to interpret input")
	return nil
}
