package agents

// ConfigNames says where an agent takes its config from. One agent can write another's, so the names of all drivers
// are protected in every session. Paths are relative and in lower case.
type ConfigNames struct {
	// Folders hold its config, in a project or in the home folder.
	Folders []string
	// Checkouts are folders inside those in which it keeps whole projects, whose files are ordinary.
	Checkouts []string
	// Files are the config files whose names are not hidden.
	Files []string
	// Instructions are the files that it reads as standing orders. A confined turn may not change them.
	Instructions []string
	// Commands are patterns, from a project's top, for the files that name programs which it runs unasked.
	Commands []string
	// Vars are the variables that move its config. A service takes them from the shell that installs it.
	Vars []string
}

// ConfigNamesOf joins the names of several drivers.
func ConfigNamesOf(drivers []Driver) (all ConfigNames) {
	for _, driver := range drivers {
		own := driver.Info().Config
		all.Folders = append(all.Folders, own.Folders...)
		all.Checkouts = append(all.Checkouts, own.Checkouts...)
		all.Files = append(all.Files, own.Files...)
		all.Instructions = append(all.Instructions, own.Instructions...)
		all.Commands = append(all.Commands, own.Commands...)
		all.Vars = append(all.Vars, own.Vars...)
	}
	return all
}
