package voice

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"strings"

	"perch/agents"
)

// askServer makes the request of OpenAI's /v1/audio/transcriptions.
func askServer(ctx context.Context, settings stored, wav []byte) (string, error) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body) // Writing to a buffer cannot fail.
	_ = form.WriteField("model", cmp.Or(settings.Model, "whisper-1"))
	_ = form.WriteField("response_format", "json")
	if settings.Language != "" {
		_ = form.WriteField("language", settings.Language)
	}
	file, _ := form.CreateFormFile("file", "recording.wav")
	_, _ = file.Write(wav)
	_ = form.Close()

	request, err := http.NewRequestWithContext(ctx, http.MethodPost, settings.address(), &body)
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", form.FormDataContentType())
	if settings.secret.Key != "" {
		request.Header.Set("Authorization", "Bearer "+settings.secret.Key)
	}
	// The recording goes to the address that the owner chose, and to no other.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return "", agents.Problemf(CodeFailed, "The transcription server did not answer: %v.", errors.Unwrap(err)).
			WithRemedy("Check that it runs, and its URL in the app's settings, under Voice.")
	}
	defer response.Body.Close()
	said, err := io.ReadAll(io.LimitReader(response.Body, agents.MaxPromptBytes))
	var result struct{ Text *string }
	if err == nil && response.StatusCode == http.StatusOK && json.Unmarshal(said, &result) == nil &&
		result.Text != nil {
		return *result.Text, nil
	}
	complaint := string(said)
	for _, hidden := range []string{settings.secret.Key, settings.secret.Query} {
		if hidden != "" {
			complaint = strings.ReplaceAll(complaint, hidden, "[hidden]")
		}
	}
	return "", agents.Problemf(CodeFailed, "The transcription server answered %d with no text: %s", response.StatusCode,
		lastWords(complaint)).WithRemedy("Check the URL, model and key in the app's settings, under Voice.")
}
