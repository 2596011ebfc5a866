package worktree_test

import (
	"strings"
	"testing"

	"perch/agents/agenttest/isolate"
	"perch/node/nodetest/perchtest"
)

func TestMain(m *testing.M) { isolate.Main(m) }

type object = map[string]any

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func refused(t *testing.T, r perchtest.Response, code, naming string) {
	t.Helper()
	if r.Code() != code || !strings.Contains(r.Body, naming) {
		t.Errorf("got %d %s, want %s naming %q", r.Status, r.Body, code, naming)
	}
}
