package agents

import "path/filepath"

// Containable is an AccountDriver whose agent can run in Contained mode.
type Containable interface {
	AccountDriver
	Needs(Launch) Needs
}

// Needs is what a contained agent must have from outside. Its Home.Dir is replaced by a folder of the session's own.
type Needs struct {
	// Hosts are its vendor's. Those that Config and the environment name as a base URL are added.
	Hosts []string
	// Vars has patterns for the variables that it reads, and Env is laid over those.
	Vars, Env []string
	// Config is the person's files and folders that it may read. They are absolute, and need not exist.
	Config []string
	// Files are put in its folder, by name.
	Files map[string][]byte
	// Transcripts is Home.Transcripts for those that this launch may add. It is empty if that is.
	Transcripts string
	// Login is the file in its folder that holds a login, as JSON.
	Login string
	// Keys are the variables whose value it only sends to the address in URLVar, or else to URL. They stay outside.
	Keys        []string
	URLVar, URL string
}

// Under joins names to a folder.
func Under(dir string, names ...string) (paths []string) {
	for _, name := range names {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}

// OwnDatabase is the name, in its folder, of the database that a contained agent has in place of Home.Database.
const OwnDatabase = "conversations.db"

// OwnPortVar names the one loopback port on which contained programs can reach each other, where a box has no loopback
// of its own.
const OwnPortVar = "PERCH_BOX_PORT"
