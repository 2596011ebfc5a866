package feature

import (
	"context"
	"fmt"
	"net/url"
	"reflect"
	"strings"
)

// Endpoint is an Op with its types, which the server and the commands share.
type Endpoint[In, Out any] Op

// Serve is Handle for an endpoint. As a method it would be compiled again in each package that calls the endpoint.
func Serve[In, Out any](e Endpoint[In, Out], handler func(context.Context, *In) (Out, error)) Route {
	return Handle(Op(e), handler)
}

// Client sends body and decodes into result, each as JSON unless nil. A *[]byte result gets the bytes as they are.
type Client interface {
	Do(ctx context.Context, method, path string, body, result any) error
}

// Call sends a request. out may be nil. Query parameters with a zero value are left out.
func (e Endpoint[In, Out]) Call(ctx context.Context, c Client, in In, out *Out) error {
	path, query := Prefix+e.Path, url.Values{}
	var body, result any
	request := reflect.ValueOf(in)
	for _, field := range reflect.VisibleFields(request.Type()) {
		value := request.FieldByIndex(field.Index)
		if name := field.Tag.Get("path"); name != "" {
			path = strings.Replace(path, "{"+name+"}", url.PathEscape(fmt.Sprint(value)), 1)
		}
		if name := field.Tag.Get("query"); name != "" && !value.IsZero() {
			query.Set(name, fmt.Sprint(value))
		}
		if field.Name == "Body" || field.Name == "RawBody" {
			body = value.Interface()
		}
	}
	if len(query) > 0 {
		path += "?" + query.Encode()
	}
	if file, raw := any(out).(*File); raw && out != nil {
		result = &file.Body
	} else if out != nil {
		result = out
	}
	return c.Do(ctx, e.Method, path, body, result)
}
