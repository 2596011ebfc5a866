package agenttest

import "net/http"

// routeFormats serves each vendor's wire format.
func (m *Model) routeFormats(mux *http.ServeMux) {
	m.routeAnthropic(mux)
}

// toolsetFor tells the agent by the tools that it offers.
func toolsetFor(_ []string) toolset {
	return claudeTools
}
