// Package launchd runs perch as a launchd agent, in the login session, where the agents' keychain logins are.
package launchd

import (
	"fmt"
	"html"
	"strings"
)

// AbandonProcessGroup lets the agents' holders outlast a restart.
const plistFormat = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
	<key>Label</key><string>%s</string>
	<key>ProgramArguments</key>
	<array>
%s	</array>
	<key>EnvironmentVariables</key>
	<dict>
%s	</dict>
	<key>RunAtLoad</key><true/>
	<key>KeepAlive</key><true/>
	<key>ThrottleInterval</key><integer>2</integer>
	<key>AbandonProcessGroup</key><true/>
	<key>ProcessType</key><string>Interactive</string>
	<key>StandardErrorPath</key><string>%s</string>
</dict>
</plist>
`

func (s *Service) plist(command, env []string) string {
	var arguments, variables strings.Builder
	for _, word := range command {
		fmt.Fprintf(&arguments, "\t\t<string>%s</string>\n", html.EscapeString(word))
	}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		fmt.Fprintf(&variables, "\t\t<key>%s</key><string>%s</string>\n", html.EscapeString(name),
			html.EscapeString(value))
	}
	return fmt.Sprintf(plistFormat, s.label(), &arguments, &variables, html.EscapeString(s.Logs()))
}
