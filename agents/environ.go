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
