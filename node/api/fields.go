package api

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"perch/agents"
)

// errUnknownFields refuses a command that says more than this version understands. What it would skip may be a limit
// on what the rest grants.
func errUnknownFields(locations []string) *Error {
	var names []string
	for _, location := range slices.Sorted(slices.Values(locations))[:min(len(locations), 10)] {
		names = append(names, fmt.Sprintf("%.100s", location))
	}
	return &Error{http.StatusUnprocessableEntity, agents.Problem{
		Code:   agents.CodeInvalid,
		Detail: "Nothing was done, since this machine does not know " + strings.Join(names, ", ") + ".",
		Remedy: "Check the spelling against " + prefix + "/openapi.json. If it is right, update perch on this machine.",
	}}
}

// refuseFields checks the body of a command that takes none, which huma does not read.
func refuseFields(r *http.Request) error {
	data, err := io.ReadAll(io.LimitReader(r.Body, 64<<10))
	if err != nil || len(bytes.TrimSpace(data)) == 0 {
		return err
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal(data, &fields) != nil {
		return &agents.Problem{Code: agents.CodeInvalid, Detail: "This command takes no body.", Remedy: "Send none."}
	}
	var locations []string
	for name := range maps.Keys(fields) {
		locations = append(locations, "body."+name)
	}
	if len(locations) > 0 {
		return errUnknownFields(locations)
	}
	return nil
}

// tolerate opens a body's schemas to unknown fields, at every depth and in every route that shares them.
func tolerate(schemas huma.Registry, body *huma.RequestBody) {
	var open func(*huma.Schema)
	open = func(s *huma.Schema) {
		if s != nil && s.Ref != "" {
			s = schemas.SchemaFromRef(s.Ref)
		}
		if s == nil || s.AdditionalProperties == true {
			return
		}
		if s.AdditionalProperties == false {
			s.AdditionalProperties = true
		}
		open(s.Items)
		for _, property := range s.Properties {
			open(property)
		}
	}
	if body != nil {
		for _, content := range body.Content {
			open(content.Schema)
		}
	}
}
