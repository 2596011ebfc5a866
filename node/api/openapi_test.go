package api

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"testing"

	"perch/node/access"
)

var update = flag.Bool("update", false, "rewrite openapi.json")

func TestOpenAPIFileMatchesTheRoutes(t *testing.T) {
	r := newRoutes(access.NewRouter())
	r.register(Services{})
	document, err := describe(r.huma.OpenAPI())
	if err != nil {
		t.Fatal(err)
	}
	var want bytes.Buffer
	if err := json.Indent(&want, append(document, '\n'), "", " "); err != nil {
		t.Fatal(err)
	}
	if *update {
		if err := os.WriteFile("openapi.json", want.Bytes(), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile("openapi.json")
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(got, want.Bytes()) {
		t.Error("openapi.json is stale: run make generate")
	}
}
