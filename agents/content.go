package agents

// Text is text that may be too long to travel with its event. Drivers set Text alone; the session clips it.
type Text struct {
	Text string `json:"text" doc:"The whole text, or its beginning when blob is set."`
	Blob string `json:"blob,omitempty" doc:"Set when the text is clipped: the session's blob that holds all of it."`
	Size int64  `json:"size,omitempty" doc:"Bytes in the blob."`
}

// Image is a picture from a tool. Drivers set MediaType and Data; the session moves Data to a blob.
type Image struct {
	MediaType string `json:"media_type"`
	Blob      string `json:"blob"`
	Data      []byte `json:"-"`
}

// KeptPicture is a file that a message names, as it was when the message ended. The session moves Data to a blob.
type KeptPicture struct {
	Path string `json:"path" doc:"As the message gives it, without file:// and percent escapes."`
	Blob string `json:"blob,omitempty" doc:"Absent if the session's folders held no such picture."`
	Data []byte `json:"-"`
}

// Attachment is a file that a person uploaded to a session.
type Attachment struct {
	Blob      string `json:"blob"`
	Name      string `json:"name"`
	MediaType string `json:"media_type"`
	Size      int64  `json:"size"`
}

// Prompt is a message for the agent.
type Prompt struct {
	ID string `json:"id"`
	Text
	Attachments []Attachment `json:"attachments,omitempty"`
	Author      string       `json:"author,omitempty" doc:"The feature that sent it, such as a loop. Absent for the owner."`
	Actor       string       `json:"actor,omitempty" doc:"Who sent it, as in an event."`
	Key         string       `json:"key,omitempty" doc:"The idempotency key that it was sent with, for matching an outbox."`
	Confined    bool         `json:"confined,omitempty" doc:"It is not the owner's, and runs under the spec's confinement."`
	Quotes      bool         `json:"quotes,omitempty" doc:"It quotes files or output."`
}

// Stated limits.
const (
	MaxPromptBytes = 1 << 20
	MaxUploadBytes = 25 << 20
	MaxQueued      = 100
)

// CheckUpload refuses a file over MaxUploadBytes.
func CheckUpload(data []byte) error {
	if len(data) > MaxUploadBytes {
		return Problemf(CodeTooLarge, "The file is over the upload limit of 25 MiB.").WithRemedy("Send a smaller file.")
	}
	return nil
}
