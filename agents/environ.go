package agents

import (
	"slices"
	"strings"
)

// Getenv is a variable's value in a list of NAME=VALUE entries, of which the last wins.
func Getenv(environ []string, name string) string {
	for _, entry := range slices.Backward(environ) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// LayOver returns an environment with changes. A change with no "=" removes that variable.
func LayOver(environ, changes []string) []string {
	environ = slices.Clone(environ)
	for _, change := range changes {
		name, _, sets := strings.Cut(change, "=")
		environ = slices.DeleteFunc(environ, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
		if sets {
			environ = append(environ, change)
		}
	}
	return environ
}
