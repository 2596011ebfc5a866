package feature

import (
	"cmp"
	"net/http"
	"reflect"
	"strconv"

	"github.com/danielgtaylor/huma/v2"
)

// Reply is any reply, as huma takes it.
type Reply struct {
	ContentType  string `header:"Content-Type" hidden:"true"`
	Disposition  string `header:"Content-Disposition" hidden:"true"`
	CacheControl string `header:"Cache-Control" hidden:"true"`
	SetCookie    string `header:"Set-Cookie" hidden:"true"`
	Body         any
}

// Nothing is the reply of an endpoint that has none.
type Nothing = *struct{}

// RawReply is a reply that is not JSON. Its header tags and any Body field describe it.
type RawReply interface{ Reply() *Reply }

func replyOf(out any) *Reply {
	switch out := out.(type) {
	case Nothing:
		return &Reply{Body: []byte{}}
	case RawReply:
		return out.Reply()
	}
	return &Reply{Body: out}
}

// describeReply sets an operation's status. What it returns describes the reply, once huma has registered the
// operation.
func describeReply(api huma.API, operation *huma.Operation, out any) func() {
	schemas, response, body := api.OpenAPI().Components.Schemas, &huma.Response{}, reflect.TypeOf(out)
	switch out.(type) {
	case Nothing:
		body = nil
	case RawReply:
		response.Headers, body = map[string]*huma.Param{}, nil
		for field := range reflect.TypeOf(out).Fields() {
			if name := field.Tag.Get("header"); name != "" {
				response.Headers[name] = &huma.Param{Schema: &huma.Schema{Type: huma.TypeString}}
			} else if field.Name == "Body" {
				body = field.Type
			}
		}
	}
	status := http.StatusNoContent
	if body != nil {
		status = http.StatusOK
		response.Content = map[string]*huma.MediaType{"application/json": {Schema: schemas.Schema(body, true, "")}}
	}
	operation.DefaultStatus = cmp.Or(operation.DefaultStatus, status)
	operation.Responses, response.Description = map[string]*huma.Response{}, http.StatusText(operation.DefaultStatus)
	return func() { operation.Responses[strconv.Itoa(operation.DefaultStatus)] = response }
}
