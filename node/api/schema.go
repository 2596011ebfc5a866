package api

import (
	"maps"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"perch/agents"
)

// addUnions adds the schemas that no route's Go types imply: the unions of events and of socket frames.
func addUnions(r huma.Registry, payloads []agents.Payload) {
	r.RegisterTypeAlias(reflect.TypeFor[storedSession](), reflect.TypeFor[agents.Session]())
	ref := func(v any) *huma.Schema { return r.Schema(reflect.TypeOf(v), true, "") }

	ref(agents.Event{})
	event := r.Map()["Event"]
	union := huma.Schema{Description: "One entry of the log. Skip kinds that are not listed here."}
	for _, p := range payloads {
		properties := maps.Clone(event.Properties)
		properties["kind"] = &huma.Schema{Type: huma.TypeString, Enum: []any{p.Kind()}}
		properties["data"] = ref(p)
		union.OneOf = append(union.OneOf,
			&huma.Schema{Type: huma.TypeObject, Properties: properties, Required: event.Required})
	}
	*event = union

	frames := &huma.Schema{Description: "What the server sends on the socket. Skip types that are not listed here."}
	for _, frame := range serverFrames() {
		frames.OneOf = append(frames.OneOf, ref(frame))
	}
	r.Map()["ServerFrame"] = frames
	ref(ClientFrame{})
}

// describe renders the OpenAPI document. It closes no schema to further fields, since requests and replies share them,
// and a reply may grow.
func describe(doc *huma.OpenAPI) ([]byte, error) {
	// Huma leaves out the schemas that nothing refers to.
	doc.Extensions = map[string]any{"x-socket": map[string]any{
		"path":     prefix + "/socket",
		"receives": map[string]string{"$ref": "#/components/schemas/ServerFrame"},
		"sends":    map[string]string{"$ref": "#/components/schemas/ClientFrame"},
	}, "x-guest-page": map[string]any{
		"receives": map[string]string{"$ref": "#/components/schemas/GuestFrame"},
		"sends":    map[string]string{"$ref": "#/components/schemas/GuestPrompt"},
	}}
	for _, schema := range doc.Components.Schemas.Map() {
		if _, plain := schema.AdditionalProperties.(bool); plain {
			schema.AdditionalProperties = nil
		}
	}
	return doc.MarshalJSON()
}
