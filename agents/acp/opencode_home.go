package acp

import (
	"cmp"
	"path/filepath"

	"perch/agents"
)

// Home moves OpenCode's data folder, which holds its logins, and leaves every account on the default's database. Its
// login is a menu, so it needs a terminal.
func (OpenCode) Home(environ []string) agents.Home {
	data := cmp.Or(agents.Getenv(environ, "XDG_DATA_HOME"),
		filepath.Join(agents.Getenv(environ, "HOME"), ".local", "share"))
	database := cmp.Or(agents.Getenv(environ, "OPENCODE_DB"), "opencode.db")
	if !filepath.IsAbs(database) {
		database = filepath.Join(data, "opencode", database)
	}
	return agents.Home{
		Dir: filepath.Join(data, "opencode"), DirVar: "XDG_DATA_HOME", Database: database,
		Env:   []string{"OPENCODE_DB=" + database, "OPENCODE_AUTH_CONTENT"},
		Login: []string{"auth", "login"},
	}
}
