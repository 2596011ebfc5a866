package agenttest

import (
	"net/http"
	"slices"
)

// routeFormats serves each vendor's wire format.
func (m *Model) routeFormats(mux *http.ServeMux) {
	m.routeAnthropic(mux)
	mux.HandleFunc("POST /v1/responses", m.serveResponses)
	mux.HandleFunc("POST /v1beta/models/{call}", m.serveGemini)
}

// toolsetFor tells the agent by the tools that it offers.
func toolsetFor(tools []string) toolset {
	switch {
	case slices.Contains(tools, "exec_command"):
		return codexTools
	case slices.Contains(tools, "exec"):
		return codexCodeTools
	case slices.Contains(tools, "run_shell_command"):
		return geminiTools
	case slices.Contains(tools, "glob"):
		return openCodeTools
	}
	return claudeTools
}
