// Package systemd runs perch as a systemd service: a user unit, or a system unit for root.
package systemd

import (
	"fmt"
	"strings"
)

const unitFormat = `# Written by "perch install", which replaces it. Put your own settings in "systemctl edit".
[Unit]
Description=%s: coding agents on your phone
%sStartLimitIntervalSec=0

[Service]
ExecStart=%s
EnvironmentFile=%s
SyslogIdentifier=%[1]s
Restart=always
RestartSec=2
# Agents live in holders that must outlast a restart, and one that runs out of memory must not end the others.
KillMode=process
OOMPolicy=continue

[Install]
WantedBy=%[5]s
`

func (s *Service) unit(command []string) string {
	order, target := "", "default.target"
	if s.system {
		order, target = "Wants=network-online.target\nAfter=network-online.target\n", "multi-user.target"
	}
	// systemd refuses a program whose path holds one of these.
	if strings.ContainsAny(command[0], `"'\$`) {
		command = append([]string{"/usr/bin/env"}, command...)
	}
	quoter := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "%", "%%", "$", "$$")
	words := make([]string, len(command))
	for i, word := range command {
		words[i] = `"` + quoter.Replace(word) + `"`
	}
	return fmt.Sprintf(unitFormat, s.name, order, strings.Join(words, " "),
		strings.ReplaceAll(s.envPath(), "%", "%%"), target)
}

// environmentFile is apart from the unit, whose settings every user can read with systemctl.
func environmentFile(env []string) string {
	quoter := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "`", "\\`", "$", `\$`)
	var file strings.Builder
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		fmt.Fprintf(&file, "%s=\"%s\"\n", name, quoter.Replace(value))
	}
	return file.String()
}
