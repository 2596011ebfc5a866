package agents

// FilesChanged follows a turn that changed files in a repository, whether by an edit or by a command.
type FilesChanged struct {
	Turn  int64  `json:"turn"`
	Diffs []Diff `json:"diffs"`
	More  int    `json:"more,omitempty" doc:"Changed files that are not listed."`
}

// FilesRestored says that a person undid a turn's changes, or an earlier undo.
type FilesRestored struct {
	Change int64 `json:"change" doc:"Undoing this change reverses the undo."`
	Turn   int64 `json:"turn,omitempty" doc:"The turn that was undone. Absent when an undo was."`
	Files  int   `json:"files"`
}

func (*FilesChanged) Kind() string  { return "files_changed" }
func (*FilesRestored) Kind() string { return "files_restored" }
