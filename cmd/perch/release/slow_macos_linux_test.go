//go:build slow

package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

type importerFunc func(path string) (*types.Package, error)

func (f importerFunc) Import(path string) (*types.Package, error) { return f(path) }

// The compiler would need Apple's SDK for SQLite and Tailscale, so this checks types from source, taking C on trust.
func TestSlowMacOSTypeChecks(t *testing.T) {
	list := exec.Command("go", "list", "-deps", "-json=ImportPath,Dir,GoFiles,CgoFiles,ImportMap", "perch/...")
	list.Env = append(os.Environ(), "GOOS=darwin", "GOARCH=arm64", "CGO_ENABLED=1")
	out, err := list.Output()
	check(t, err)
	files, checked, macOnly := token.NewFileSet(), map[string]*types.Package{"unsafe": types.Unsafe}, 0
	for packages := json.NewDecoder(bytes.NewReader(out)); packages.More(); {
		var p struct {
			ImportPath, Dir   string
			GoFiles, CgoFiles []string
			ImportMap         map[string]string
		}
		check(t, packages.Decode(&p))
		if checked[p.ImportPath] != nil {
			continue
		}
		ours := strings.HasPrefix(p.ImportPath, "perch/")
		var parsed []*ast.File
		for _, name := range slices.Concat(p.GoFiles, p.CgoFiles) {
			file, err := parser.ParseFile(files, filepath.Join(p.Dir, name), nil, parser.SkipObjectResolution)
			check(t, err)
			parsed = append(parsed, file)
			if ours && strings.HasSuffix(name, "_darwin.go") {
				macOnly++
			}
		}
		config := types.Config{FakeImportC: true, IgnoreFuncBodies: !ours, Sizes: types.SizesFor("gc", "arm64"),
			Importer: importerFunc(func(path string) (*types.Package, error) {
				return checked[cmp.Or(p.ImportMap[path], path)], nil
			}),
			Error: func(err error) {
				if ours {
					t.Error(err)
				}
			}}
		checked[p.ImportPath], _ = config.Check(p.ImportPath, files, parsed, nil) // Errors go to config.Error.
	}
	if macOnly == 0 {
		t.Error("no file for macOS was checked")
	}
}
