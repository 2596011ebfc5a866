// Package comments keeps a person's remarks on lines of a session's files, and sends them to the agent as one prompt.
//
// A comment is anchored to a range in one version of a file, of which only a hash of each line is kept. Where its lines
// are now is worked out at each reading, so it does not matter who has edited the file, or when.
package comments

import "time"

// Limits.
const (
	maxComments  = 200 // in a session
	maxFileBytes = 10 << 20
	maxFileLines = 200_000
	maxQuoted    = 60  // lines of one quote
	maxLineRunes = 400 // of a quoted line
)

// The states of a comment.
const (
	Draft     = "draft"
	Queued    = "queued"
	Sent      = "sent"
	Withdrawn = "withdrawn"
)

// What has become of a comment's lines.
const (
	Same    = "same"
	Changed = "changed"
	Gone    = "gone"
	Unknown = "unknown"
)

// NewComment is a remark on some lines.
type NewComment struct {
	Path    string   `json:"path" minLength:"1" maxLength:"4096" doc:"Absolute, or relative to the working folder."`
	Line    int      `json:"line" minimum:"1" maximum:"100000000"`
	EndLine int      `json:"end_line,omitempty" minimum:"0" maximum:"100000000" doc:"The last line of several."`
	Quote   []string `json:"quote,omitempty" doc:"The lines as they were read. They are looked for if the file has changed since. By default, the file's."`
	Removed bool     `json:"removed,omitempty" doc:"They are removed lines, numbered as in the old file. It needs quote."`
	At      int      `json:"at,omitempty" minimum:"0" maximum:"100000000" doc:"With removed: the line that now stands in their place."`
	Text    string   `json:"text" maxLength:"10000"`
}

// LineComment is a comment, and what has become of its lines.
type LineComment struct {
	ID      string    `json:"id"`
	Path    string    `json:"path" doc:"Relative to the working folder, or else absolute."`
	Text    string    `json:"text"`
	Quote   []string  `json:"quote" doc:"The lines that it was written about. A long quote is shortened."`
	OldLine int       `json:"old_line,omitempty" doc:"Set if they are removed lines: the last one's number in the old file."`
	Created time.Time `json:"created_at"`

	State  string `json:"state" enum:"draft,queued,sent,withdrawn" doc:"withdrawn: its prompt was taken off the queue."`
	Prompt string `json:"prompt,omitempty" doc:"The prompt that it went in."`

	Line        int      `json:"line" doc:"Where its lines, or what replaced them, are now."`
	EndLine     int      `json:"end_line"`
	Lines       string   `json:"lines" enum:"same,changed,gone,unknown" doc:"Since it was sent, or for a draft, written. gone: the file is. unknown: the file cannot be read."`
	FileChanged bool     `json:"file_changed,omitempty" doc:"The file has changed, here or elsewhere."`
	Now         []string `json:"now,omitempty" doc:"What stands in the place of changed lines."`
}

// CommentList is a session's comments, by path and line.
type CommentList struct {
	Comments []LineComment `json:"comments"`
}

// CommentText is a comment's new text.
type CommentText struct {
	Text string `json:"text" maxLength:"10000"`
}

// CommentBatch says what to send.
type CommentBatch struct {
	IDs  []string `json:"ids,omitempty" maxItems:"200" doc:"The drafts to send. By default, all."`
	Note string   `json:"note,omitempty" maxLength:"100000" doc:"More for the agent, after the comments."`
}

// record is a comment as it is stored.
type record struct {
	ID      string    `json:"id"`
	Path    string    `json:"path"`
	Text    string    `json:"text"`
	Quote   []string  `json:"quote"`
	OldLine int       `json:"old_line,omitempty"`
	Created time.Time `json:"created_at"`

	anchor
	// Outdated says that the anchor's lines are no longer the quoted ones.
	Outdated bool `json:"outdated,omitempty"`

	// Sending is the idempotency key of a prompt that may or may not have been queued.
	Sending string `json:"sending,omitempty"`
	Prompt  string `json:"prompt,omitempty"`
}

// anchor is a range in one version of a file. That of removed lines is empty.
type anchor struct {
	Version string `json:"version"` // empty for a file that is absent
	span
}

// span is lines from 0, without To.
type span struct {
	From int `json:"from"`
	To   int `json:"to"`
}
