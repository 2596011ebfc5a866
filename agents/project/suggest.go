package project

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"perch/agents/folder"
	"perch/agents/git"
)

// Suggestions are what the project's files hint at. None counts until it is made a setting.
type Suggestions struct {
	Setup    string         `json:"setup,omitempty"`
	Check    string         `json:"check,omitempty"`
	Copy     []string       `json:"copy,omitempty"`
	Commands []NamedCommand `json:"commands,omitempty"`
}

// suggest only reads files. Each command is one of perch's own, and holds no text of the project's.
func suggest(ctx context.Context, dir string) (s Suggestions) {
	read := func(name string) []byte {
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 1<<20 {
			return nil
		}
		data, _ := os.ReadFile(path)
		return data
	}
	has := func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	}
	dev := ""
	switch {
	case has("package.json"):
		s.Setup, s.Check, dev = forNode(read("package.json"), has)
	case has("go.mod"):
		s.Setup, s.Check = "go mod download", "go test ./..."
	case has("Cargo.toml"):
		s.Setup, s.Check = "cargo fetch", "cargo test"
	case has("uv.lock"):
		s.Setup, s.Check = "uv sync", "uv run pytest"
	}
	makefile := read("Makefile")
	for target, command := range map[string]*string{"setup": &s.Setup, "test": &s.Check, "dev": &dev} {
		if regexp.MustCompile(`(?m)^` + target + `\s*:([^=]|$)`).Match(makefile) {
			*command = "make " + target
		}
	}
	for _, c := range []NamedCommand{{"Test", s.Check}, {"Dev", dev}} {
		if c.Command != "" {
			s.Commands = append(s.Commands, c)
		}
	}
	if top := folder.CheckoutTop(dir); top != "" {
		below, _ := folder.Relative(dir, top)
		for _, name := range []string{".env", ".env.local", ".env.development.local", ".env.test.local", ".envrc"} {
			if has(name) && git.At(ctx, top).Ignores(filepath.Join(below, name)) {
				s.Copy = append(s.Copy, name)
			}
		}
	}
	return s
}

func forNode(manifest []byte, has func(string) bool) (setup, check, dev string) {
	tool, setup := "npm", "npm install"
	switch {
	case has("pnpm-lock.yaml"):
		tool, setup = "pnpm", "pnpm install --frozen-lockfile"
	case has("yarn.lock"):
		tool, setup = "yarn", "yarn install"
	case has("bun.lock"), has("bun.lockb"):
		tool, setup = "bun", "bun install"
	case has("package-lock.json"):
		setup = "npm ci"
	}
	var listed struct{ Scripts struct{ Test, Dev string } }
	// One that cannot be read has no scripts to offer.
	_ = json.Unmarshal(bytes.TrimPrefix(manifest, []byte("\ufeff")), &listed)
	if test := listed.Scripts.Test; test != "" && !strings.Contains(test, "no test specified") {
		check = strings.Replace(tool+" run test", "npm run test", "npm test", 1)
	}
	if listed.Scripts.Dev != "" {
		dev = tool + " run dev"
	}
	return setup, check, dev
}
