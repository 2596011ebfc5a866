package archive

import (
	"context"
	"io/fs"
)

// Filed is a driver whose agent keeps a conversation in files, which can go to another machine.
type Filed interface {
	// Files names all that belongs to a conversation in an account's folder, its subagents included.
	Files(home fs.FS, conversation string) []string
	// Placed is the name that such a file has for a session in dir. It is empty for any other file.
	Placed(name, conversation, dir string) string
}

// Tabled is a driver whose agent keeps its conversations in Home.Database.
type Tabled interface {
	// Changed is when a conversation last changed, in Unix milliseconds, or 0 if the database lacks it.
	Changed(ctx context.Context, database, conversation string) int64
	// Export gives a conversation in parts. A part keeps its name and its bytes while the conversation goes on.
	Export(ctx context.Context, database, conversation string, each func(name string, data []byte) error) error
	// Import replaces a conversation by the parts of an Export.
	Import(context.Context, Import) error
	// Rows gives, for RowCounter.CountRow, the data in a part.
	Rows(part []byte) [][]byte
}

// Import is a conversation on its way into a database.
type Import struct {
	Database, Conversation string
	Parts                  fs.FS
	// Dir is where it goes on, and Repository the main checkout of that, if any.
	Dir, Repository string
	// Run runs the agent's program in an empty folder, with more variables.
	Run func(env []string, args ...string) error
}
