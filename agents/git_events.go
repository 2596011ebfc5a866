package agents

// FilesChanged follows a turn during which files in the session's folders changed.
type FilesChanged struct {
	Turn  int64        `json:"turn"`
	Diffs []Diff       `json:"diffs" doc:"What the turn's own edits and commands changed."`
	More  int          `json:"more,omitempty" doc:"Files of the turn's own that are not listed."`
	Apart []FileRemark `json:"apart,omitempty" doc:"What else changed meanwhile. An undo leaves it alone unless asked."`
	Lost  []FileRemark `json:"lost,omitempty" doc:"What the turn changed and no undo can take back."`
}

// FileRemark names a file or folder, and says why it is in a list.
type FileRemark struct {
	Path   string `json:"path" doc:"Absolute. Empty in a last entry that counts those which are not listed."`
	Reason string `json:"reason"`
}

// FilesRestored says that a person undid a turn's changes, or an earlier undo.
type FilesRestored struct {
	Change int64        `json:"change" doc:"Undoing this change reverses the undo."`
	Turn   int64        `json:"turn,omitempty" doc:"The turn that was undone. Absent when an undo was."`
	Files  int          `json:"files"`
	Paths  []string     `json:"paths,omitempty" doc:"The first 200 of those files."`
	Apart  []FileRemark `json:"apart,omitempty" doc:"What was left alone."`
	Lost   []FileRemark `json:"lost,omitempty" doc:"What could not be taken back."`
}

func (*FilesChanged) Kind() string  { return "files_changed" }
func (*FilesRestored) Kind() string { return "files_restored" }
