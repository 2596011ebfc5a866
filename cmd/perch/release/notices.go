package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const noticesHead = `perch includes the software below.

SQLite is in the public domain. The Linux binaries are linked statically with the GNU C Library, under the GNU Lesser
General Public License 2.1 or later; "make release" in perch's source links them with another copy of it.
`

var licenceFile = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)([.-](md|txt|mit|apache\S*|bsd))?$`)

// notices gathers the licences of Go, of every module that a binary links, and of what the app bundles.
func (r release) notices() ([]byte, error) {
	root, err := r.goLines("", "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	var modules []string
	for _, goos := range []string{"linux", "darwin"} {
		lines, err := r.goLines(goos, "list", "-deps", "-f",
			"{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}{{end}}{{end}}", "./cmd/perch")
		if err != nil {
			return nil, err
		}
		modules = append(modules, lines...)
	}
	slices.Sort(modules)
	text := []byte(noticesHead)
	for _, module := range append([]string{"Go\t" + root[0]}, slices.Compact(modules)...) {
		name, dir, _ := strings.Cut(module, "\t")
		licence := licenceIn(dir)
		if len(licence) == 0 && name == "Go" {
			licence = licenceIn(filepath.Dir(dir)) // Homebrew moves it up.
		}
		if len(licence) == 0 {
			return nil, fmt.Errorf("%s has no licence file in %s", name, dir)
		}
		text = section(text, name, licence)
	}
	app, err := os.ReadFile(filepath.Join(r.checkout, "ui", "dist", "licenses.md"))
	return section(text, "The app", app), err
}

func section(text []byte, title string, body []byte) []byte {
	return fmt.Appendf(text, "\n%s\n%s\n\n%s\n", strings.Repeat("=", 80), title, bytes.TrimSpace(body))
}

func licenceIn(dir string) (text []byte) {
	entries, _ := os.ReadDir(dir) // The caller refuses an empty result.
	for _, entry := range entries {
		if licenceFile.MatchString(entry.Name()) {
			content, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
			text = append(append(text, content...), '\n')
		}
	}
	return bytes.TrimSpace(text)
}

func (r release) goLines(goos string, args ...string) ([]string, error) {
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Env, cmd.Stderr = r.checkout, append(os.Environ(), "GOOS="+goos, "CGO_ENABLED=1"), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s: %w", args[0], err)
	}
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == '\n' }), nil
}
