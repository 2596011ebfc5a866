package changes

// The scopes.
const (
	Uncommitted = "uncommitted"
	Branch      = "branch"
	Turn        = "turn"
	Unseen      = "unseen"
)

// DiffSet is all that differs in one scope.
type DiffSet struct {
	Scope      string     `json:"scope"`
	Repository bool       `json:"repository" doc:"Without one, uncommitted and branch both mean the files that turns have changed."`
	Base       string     `json:"base,omitempty" doc:"In the scope branch, the branch that this one left."`
	Turn       int64      `json:"turn,omitempty" doc:"In the scope turn, which one."`
	Turns      []int64    `json:"turns" doc:"Those that changed files and are still kept, the oldest first."`
	Files      []DiffFile `json:"files"`
	More       int        `json:"more,omitempty" doc:"Files over the limit, which were not compared."`
}

// DiffFile is one file's difference.
type DiffFile struct {
	Path    string `json:"path" doc:"Relative to the session's folder, or absolute in an added one."`
	OldPath string `json:"old_path,omitempty" doc:"What a renamed file was called."`
	Change  string `json:"change" enum:"add,delete,modify,rename"`
	Kind    string `json:"kind" enum:"text,picture,binary,other" doc:"Only text has hunks. The remarks say what other is."`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	Lines   int    `json:"lines,omitempty" doc:"Of the new side."`
	OldSize int    `json:"old_size,omitempty" doc:"In bytes."`
	Size    int    `json:"size,omitempty"`
	OldMode string `json:"old_mode,omitempty" doc:"As git writes it, if the file is added, deleted or of another mode."`
	Mode    string `json:"mode,omitempty"`
	CRLF    bool   `json:"crlf,omitempty" doc:"Every line on both sides ends so."`

	Remarks []string   `json:"remarks,omitempty"`
	Fold    string     `json:"fold,omitempty" enum:"generated,huge" doc:"Why it starts folded."`
	Version string     `json:"version" doc:"Names exactly this difference, in any scope."`
	Current bool       `json:"current" doc:"The new side is the file as it is on disk."`
	Locked  string     `json:"locked,omitempty" doc:"Why it cannot be reverted."`
	Viewed  bool       `json:"viewed,omitempty"`
	Hunks   []DiffHunk `json:"hunks,omitempty" doc:"A list has them only for its first files, unless all is set."`
}

// DiffHunk is changed lines with up to three unchanged ones around them.
type DiffHunk struct {
	OldStart int    `json:"old_start" doc:"Counts from 1. With no lines, it is the line that they would precede."`
	OldLines int    `json:"old_lines"`
	NewStart int    `json:"new_start"`
	NewLines int    `json:"new_lines"`
	Heading  string `json:"heading,omitempty" doc:"The nearest line above that is not indented."`
	Text     string `json:"text" doc:"Its lines as in a unified diff."`
}

// LineOrigin says which turn wrote a line.
type LineOrigin struct {
	Turn int64 `json:"turn,omitempty" doc:"Absent if no turn that is still kept did."`
	Seq  int64 `json:"seq,omitempty" doc:"The turn's first event."`
}

// ViewedMark sets or clears a file's mark.
type ViewedMark struct {
	Version string `json:"version" pattern:"^[0-9a-f]{20}$" doc:"The file's."`
	Viewed  bool   `json:"viewed"`
}

// RevertRequest names what to revert in a file.
type RevertRequest struct {
	Version string `json:"version" maxLength:"100" doc:"The file's. The revert is refused if it now has another."`
	Hunk    int    `json:"hunk,omitempty" minimum:"0" doc:"Counts from 1. Without it, the whole file."`
}

// Reverted says that a person took back a hunk or a file.
type Reverted struct {
	Change int64  `json:"change" doc:"Undoing this change reverses the revert."`
	Path   string `json:"path"`
	Line   int    `json:"line,omitempty" doc:"Where the hunk began. Absent for a whole file."`
}

func (*Reverted) Kind() string { return "file_reverted" }

// ChangesSeen says that a person has looked at what the turns so far have changed.
type ChangesSeen struct{}

func (*ChangesSeen) Kind() string { return "changes_seen" }
