package agenttest

import (
	_ "embed"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

//go:embed mcp_server.mjs
var mcpServer []byte

// MCPServer returns the program and the one argument that start an MCP server on stdio. Its tool greet takes a name.
// Its tool ask takes a kind (confirm, form or link), asks the person by elicitation, and returns the answer as JSON.
func MCPServer(t testing.TB) (program, script string) {
	t.Helper()
	program, err := exec.LookPath("node")
	if err != nil {
		t.Fatal(err)
	}
	script = filepath.Join(t.TempDir(), "mcp_server.mjs")
	if err := os.WriteFile(script, mcpServer, 0o600); err != nil {
		t.Fatal(err)
	}
	return program, script
}
