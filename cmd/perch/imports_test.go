package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// projectImports maps each package that the binary links to the project's packages that it imports.
func projectImports(t *testing.T) map[string][]string {
	t.Helper()
	out, err := exec.Command("go", "list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`,
		"perch/cmd/perch").Output()
	if err != nil {
		t.Fatal(err)
	}
	imports := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		if paths := strings.Fields(line); strings.HasPrefix(line, "perch/") {
			imports[paths[0]] = slices.DeleteFunc(paths[1:], func(path string) bool {
				return !strings.HasPrefix(path, "perch/")
			})
		}
	}
	return imports
}

func TestImportsRunDown(t *testing.T) {
	layers := []string{"cmd", "node", "push", "agents", "store"}
	layer := func(path string) int {
		if i := slices.Index(layers, strings.Split(path, "/")[1]); i >= 0 {
			return i
		}
		return len(layers) // The app and the service definitions import no layer.
	}
	forSessions := []string{
		"perch/agents", "perch/agents/folder", "perch/agents/holder", "perch/agents/policy",
		"perch/agents/policy/trust", "perch/store", "perch/agents/eventlog", "perch/agents/installed",
		"perch/agents/specs", "perch/agents/session/run", "perch/agents/session/slots", "perch/agents/session/gates",
		"perch/agents/session/launch",
	}
	imports := projectImports(t)
	if len(imports["perch/agents/session"]) == 0 {
		t.Fatal("go list did not show agents/session")
	}
	for from, targets := range imports {
		for _, to := range targets {
			if layer(to) < layer(from) || from == "perch/agents/session" && !slices.Contains(forSessions, to) {
				t.Errorf("%s must not import %s", from, to)
			}
			if strings.Contains(to, "agenttest") || strings.Contains(to, "nodetest") {
				t.Errorf("%s puts %s into the shipped binary", from, to)
			}
		}
	}
}

func TestPackagesStaySmall(t *testing.T) {
	const most = 2600
	for path := range projectImports(t) {
		files, _ := filepath.Glob(filepath.Join("../..", strings.TrimPrefix(path, "perch/"), "*.go"))
		lines := 0
		for _, file := range files {
			if !strings.HasSuffix(file, "_test.go") {
				lines += bytes.Count(must(os.ReadFile(file)), []byte("\n"))
			}
		}
		if lines > most {
			t.Errorf("%s has %d lines; split it", path, lines)
		}
	}
}
