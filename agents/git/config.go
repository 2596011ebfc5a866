package git

import (
	"context"
	"os/exec"
	"strings"
)

// Setting is one entry of git's config.
type Setting struct {
	// File is where it is set. It may be relative to the folder that was asked about.
	File       string
	Key, Value string
}

// Config lists the settings that the person's own git would obey in a folder, from every level and include. Unlike At
// it overrides none, which is safe because listing them runs no program. Without git the error is exec.ErrNotFound.
func Config(ctx context.Context, dir string) (settings []Setting, err error) {
	cmd := exec.CommandContext(ctx, "git", "-C", dir, "--no-pager", "config", "--list", "--show-origin", "-z")
	listing, err := cmd.Output()
	for fields := strings.Split(string(listing), "\x00"); len(fields) >= 2; fields = fields[2:] {
		key, value, _ := strings.Cut(fields[1], "\n")
		settings = append(settings, Setting{File: strings.TrimPrefix(fields[0], "file:"), Key: key, Value: value})
	}
	return settings, err
}
