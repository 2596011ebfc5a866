package api

import (
	"net/http"

	"github.com/klauspost/compress/gzhttp"
)

// compressed gzips the larger JSON replies and whole texts for a client that accepts it. Pictures pass as they are.
func compressed(h http.HandlerFunc) http.Handler {
	wrap, err := gzhttp.NewWrapper(gzhttp.EnableZstd(false),
		gzhttp.ContentTypes([]string{"application/json", "application/octet-stream", "text/markdown"}))
	if err != nil {
		panic(err) // the options are constants
	}
	return wrap(h)
}
