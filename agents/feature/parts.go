package feature

import (
	"context"

	"perch/agents"
	"perch/agents/auth"
	"perch/agents/folder"
)

// Body is a request that has only a body.
type Body[T any] struct{ Body T }

// InSession is the part of a request that names a session. Huma only reads exported embedded structs.
type InSession struct {
	ID string `path:"id"`
}

// Keyed gives a handler the idempotency key, to store in the transaction of its effect. A command is safe to repeat
// without it, unless the server dies in the middle.
type Keyed struct {
	Key string `header:"Idempotency-Key" maxLength:"200" doc:"Repeating a command with the same key changes nothing."`
}

func (Keyed) takesKey() {}

// Caller is the owner, at the device that made the request.
func (k Keyed) Caller(ctx context.Context) agents.Caller {
	return agents.Caller{Key: k.Key, Actor: "owner", Name: auth.PrincipalOf(ctx).Device}
}

// Command is a request to one session.
type Command struct {
	InSession
	Keyed
}

// File is a reply that a browser never runs as a page.
type File struct {
	ContentType  string `header:"Content-Type"`
	Disposition  string `header:"Content-Disposition"`
	CacheControl string `header:"Cache-Control"`
	Body         []byte
}

// Reply implements RawReply.
func (f File) Reply() *Reply {
	return &Reply{ContentType: f.ContentType, Disposition: f.Disposition, CacheControl: f.CacheControl, Body: f.Body}
}

// NewFile shows a raster image, and offers anything else as a download.
func NewFile(data []byte, cacheControl string) File {
	if mediaType, ok := folder.RasterType(data); ok {
		return File{mediaType, "inline", cacheControl, data}
	}
	return File{"application/octet-stream", "attachment", cacheControl, data}
}

// StatusError is a problem with an HTTP status of its own.
type StatusError struct {
	Status int
	agents.Problem
}
