package elicit

import (
	"cmp"
	"fmt"
	"math"
	"net/mail"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"perch/agents"
)

// Result is MCP's reply to a question.
type Result struct {
	Action  string         `json:"action"`
	Content map[string]any `json:"content,omitzero"`
}

// Reply words an answer that the session has checked. questions are those of the ask, which the driver saves.
func Reply(questions []agents.Question, answer agents.Answer) Result {
	content, err := Content(questions, answer.Answers)
	if !answer.Allow || err != nil {
		return Result{Action: "decline"}
	}
	return Result{Action: "accept", Content: content}
}

// Content gives each field its typed value, or names the first answer that does not fit.
func Content(questions []agents.Question, answers [][]string) (map[string]any, error) {
	content := map[string]any{}
	for i, q := range questions {
		var given []string
		if i < len(answers) {
			given = answers[i]
		}
		value, err := Value(q, given)
		if err != nil {
			return nil, err
		}
		if value != nil {
			content[q.Field.Name] = value
		}
	}
	return content, nil
}

// Value reads the answer to one field. It is nil for one that is left out, and for a question that is no field.
func Value(q agents.Question, given []string) (any, error) {
	if q.Field == nil {
		return nil, nil
	}
	if len(given) == 0 {
		given = q.Field.Default
	}
	if len(given) == 0 && !q.Field.Required {
		return nil, nil
	}
	value, wanted := read(q, given)
	if wanted != "" {
		return nil, agents.Problemf(agents.CodeInvalid, "%q needs %s.", cmp.Or(q.Header, q.Text), wanted).
			WithRemedy("Answer it again, or decline.")
	}
	return value, nil
}

// read returns a value, or else what is wanted in its place.
func read(q agents.Question, given []string) (value any, wanted string) {
	f := q.Field
	if len(given) == 0 {
		return nil, "an answer"
	}
	values := make([]string, len(given))
	for i, text := range given {
		values[i], wanted = choose(q.Choices, strings.TrimSpace(text))
		if wanted != "" {
			return nil, wanted
		}
	}
	switch text := values[0]; f.Type {
	case "array":
		return values, bounds(f, float64(len(values)), " choices")
	case "boolean":
		return text == "true", ""
	case "number", "integer":
		n, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
			return nil, "a number"
		}
		if f.Type == "integer" && (n != math.Trunc(n) || math.Abs(n) >= 1<<53) {
			return nil, "a whole number of at most 15 digits"
		}
		return n, bounds(f, n, "")
	default:
		return text, cmp.Or(format(f.Format, text), bounds(f, float64(utf8.RuneCountInString(text)), " characters"))
	}
}

func choose(choices []agents.Choice, text string) (value, wanted string) {
	if len(choices) == 0 {
		return text, ""
	}
	for _, fits := range []func(agents.Choice) bool{
		func(c agents.Choice) bool { return strings.TrimSpace(c.Label) == text },
		func(c agents.Choice) bool {
			return strings.EqualFold(c.Label, text) || strings.EqualFold(valueOf(c), text)
		},
	} {
		if i := slices.IndexFunc(choices, fits); i >= 0 {
			return valueOf(choices[i]), ""
		}
	}
	var labels []string
	for _, c := range choices {
		labels = append(labels, c.Label)
	}
	return "", "one of " + agents.Shorten(strings.Join(labels, ", "), 300)
}

func bounds(f *agents.Field, n float64, unit string) (wanted string) {
	switch {
	case f.Min != nil && n < *f.Min:
		return fmt.Sprintf("at least %s%s", strconv.FormatFloat(*f.Min, 'f', -1, 64), unit)
	case f.Max != nil && n > *f.Max:
		return fmt.Sprintf("at most %s%s", strconv.FormatFloat(*f.Max, 'f', -1, 64), unit)
	}
	return ""
}

func format(name, text string) (wanted string) {
	switch name {
	case "email":
		if address, err := mail.ParseAddress(text); err != nil || address.Address != text {
			return "an email address"
		}
	case "uri":
		if link, err := url.Parse(text); err != nil || link.Scheme == "" {
			return "a full address, with its scheme"
		}
	case "date":
		if _, err := time.Parse(time.DateOnly, text); err != nil {
			return "a date, such as 2030-01-31"
		}
	case "date-time":
		if _, err := time.Parse(time.RFC3339, text); err != nil {
			return "a date and time, such as 2030-01-31T09:00:00Z"
		}
	}
	return ""
}
