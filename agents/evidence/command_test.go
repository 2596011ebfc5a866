package evidence

import "testing"

func TestOnlyACommandWithTheChecksStatusCounts(t *testing.T) {
	for command, want := range map[string]bool{
		"go test ./...":                   true,
		" go  test ./... 2>&1\n":          true,
		`cd "/my shop" && go test ./...`:  true,
		"cd /elsewhere && go test ./...":  false,
		"go test ./... | tail":            false,
		"go test ./... || true":           false,
		"go test ./... &":                 false,
		"go test\n./...":                  false,
		"go test ./... -run TestOnlyThis": false,
	} {
		if got, _ := matches(command, "go test ./...", "/my shop"); got != want {
			t.Errorf("%q counts: %v", command, got)
		}
	}
}
