package claude

import (
	"path/filepath"

	"perch/agents"
)

const shellPrefix = "CLAUDE_CODE_SHELL_PREFIX"

// reloadHook has Claude Code ask before it takes up changed settings or skills. Until it has an answer, and after a
// refusal, it goes on with what it had.
func reloadHook() []object {
	return []object{{"hookCallbackIds": []string{"perch-reload"}, "timeout": hookPatience, "onFailure": "block"}}
}

// reload is that hook's reply. A change to the person's own settings is held back too, since Claude Code would read the
// folder's again along with it.
func reload(out agents.Output) object {
	if out.MayReload() {
		return object{}
	}
	return object{"decision": "block", "reason": "The folder's config has changed, and waits to be confirmed."}
}

// guardScripts puts the launch's check in front of every hook, since a hook can follow the very command that changed
// its script. Claude Code gives the wrapper each command line, and sets CLAUDE_PROJECT_DIR for all but the Bash tool's.
func guardScripts(l agents.Launch, command agents.Command) agents.Command {
	const name = "shell-prefix"
	command.Files = map[string]string{name: `#!/bin/sh
shell=${SHELL:-/bin/sh}
if [ -n "$CLAUDE_PROJECT_DIR" ]; then
	` + l.CheckScripts + ` </dev/null || exit 2
	shell=/bin/sh
fi
[ -z "$PERCH_OWN_PREFIX" ] || exec $PERCH_OWN_PREFIX "$1"
exec "$shell" -c "$1"
`}
	command.Env = append(command.Env,
		"PERCH_OWN_PREFIX="+agents.Getenv(l.Environ, shellPrefix), shellPrefix+"="+filepath.Join(l.RunDir, name))
	return command
}
