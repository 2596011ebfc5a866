package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"perch/cmd/perch/cli"
	"perch/node"
	"perch/node/logs"
	"perch/node/update"
	"perch/store"
)

var rewrite = flag.Bool("update", false, "rewrite the generated files")

func wantFile(t *testing.T, path string, want []byte) {
	t.Helper()
	if *rewrite {
		if err := os.WriteFile(path, want, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s is stale: run make generate", path)
	}
}

func TestGeneratedAPIFilesMatchTheRoutes(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	w := &server{
		Env: &cli.Env{Data: cli.Path(t.TempDir() + "/data"), Drivers: builtInDrivers()}, flags: &cli.ServeFlags{},
	}
	w.node = must(node.Open(node.Config{Data: w.dir(), Log: logs.New(io.Discard, false)}))
	defer w.node.Close()
	w.store, w.updater = must(store.Open(t.Context(), w.Database())), update.New(w.Build, "", func() {})
	defer w.store.Close()
	if err := w.assemble(t.Context()); err != nil {
		t.Fatal(err)
	}
	var document bytes.Buffer
	if err := json.Indent(&document, append(must(w.openAPI()), '\n'), "", " "); err != nil {
		t.Fatal(err)
	}
	wantFile(t, "../../node/api/openapi.json", document.Bytes())
	wantFile(t, "../../docs/reference/api.md", apiPage(t, document.Bytes()))
}

type schema struct {
	Ref        string `json:"$ref"`
	Properties map[string]any
}

type operation struct {
	Summary     string
	Permission  string `json:"x-permission"`
	Parameters  []struct{ Name, In string }
	RequestBody struct {
		Content map[string]struct{ Schema schema }
	}
}

func apiPage(t *testing.T, document []byte) []byte {
	var api struct {
		Paths      map[string]map[string]operation
		Components struct{ Schemas map[string]schema }
	}
	if err := json.Unmarshal(document, &api); err != nil {
		t.Fatal(err)
	}
	page := bytes.NewBufferString(`# Routes

This page is generated from the code. All routes are under ` + "`/api/v1`" + `. The
[OpenAPI file](../../node/api/openapi.json) describes every field and every reply.

| Route | Does | Takes | Needs |
|---|---|---|---|
`)
	for _, path := range slices.Sorted(maps.Keys(api.Paths)) {
		for _, method := range slices.Sorted(maps.Keys(api.Paths[path])) {
			op := api.Paths[path][method]
			var takes []string
			for _, parameter := range op.Parameters {
				if parameter.In == "query" {
					takes = append(takes, "`?"+parameter.Name+"`")
				}
			}
			body := strings.TrimPrefix(op.RequestBody.Content["application/json"].Schema.Ref, "#/components/schemas/")
			for _, name := range slices.Sorted(maps.Keys(api.Components.Schemas[body].Properties)) {
				takes = append(takes, "`"+name+"`")
			}
			fmt.Fprintf(page, "| `%s %s` | %s | %s | %s |\n", strings.ToUpper(method),
				strings.TrimPrefix(path, "/api/v1"),
				op.Summary, strings.Join(takes, ", "), op.Permission)
		}
	}
	return page.Bytes()
}

func TestGeneratedCommandsPageMatchesTheCommands(t *testing.T) {
	page := bytes.NewBufferString("# Commands\n\nThis page is generated from the code.\n")
	var describe func(*cobra.Command)
	describe = func(cmd *cobra.Command) {
		if name := cmd.Flags().Lookup("hostname"); name != nil {
			name.DefValue = "perch-<host>"
		}
		text := cmd.Long
		if text == "" {
			text = cmd.Short + "."
		}
		usage := []string{strings.TrimSuffix(cmd.UseLine(), " [flags]"), cmd.LocalFlags().FlagUsages(), cmd.Example}
		usage = slices.DeleteFunc(usage, func(part string) bool { return part == "" })
		fmt.Fprintf(page, "\n## %s\n\n%s\n\n```\n%s\n```\n", cmd.CommandPath(), text,
			strings.TrimSpace(strings.Join(usage, "\n")))
		for _, sub := range cmd.Commands() {
			if !sub.Hidden {
				describe(sub)
			}
		}
	}
	describe(newRoot())
	wantFile(t, "../../docs/reference/cli.md", page.Bytes())
}
