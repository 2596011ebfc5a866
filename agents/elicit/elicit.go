// Package elicit turns an MCP server's question into an ask, and its answer into what the server takes.
package elicit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"

	"perch/agents"
)

const maxFields, maxMessage = 50, 8000

// Ask words a request. schema is its requestedSchema, if any. The error is a Problem for a notice: the driver then
// declines the request.
func Ask(id string, request agents.ServerRequest, schema json.RawMessage) (agents.Ask, error) {
	request.Name, request.Message = agents.Shorten(request.Name, 80), agents.Shorten(request.Message, maxMessage)
	ask := agents.Ask{ID: id, Type: agents.AskServer, Server: &request}
	var err error
	if request.URL == "" {
		ask.Questions, err = questions(schema)
	} else if link, bad := url.Parse(request.URL); bad != nil || link.Host == "" ||
		link.Scheme != "https" && link.Scheme != "http" {
		err = fmt.Errorf("%q is not a web address", agents.Shorten(request.URL, 80))
	}
	if err != nil {
		return ask, agents.Problemf(agents.CodeUnsupported, "A question of the MCP server %q was declined: %v.",
			request.Name, err).WithRemedy("Use that tool from the agent's terminal.")
	}
	return ask, nil
}

type property struct {
	Type, Title, Description, Format                           string
	Minimum, Maximum, MinLength, MaxLength, MinItems, MaxItems *float64
	Default                                                    any
	Items                                                      options
	options
}

type options struct {
	Enum, EnumNames []string
	OneOf, AnyOf    []struct{ Const, Title string }
}

// questions keeps the order in which the server wrote its fields.
func questions(schema json.RawMessage) (list []agents.Question, err error) {
	var form struct {
		Properties json.RawMessage
		Required   []string
	}
	if len(schema) > 0 && json.Unmarshal(schema, &form) != nil {
		return nil, errors.New("its form cannot be read")
	}
	fields := json.NewDecoder(bytes.NewReader(form.Properties))
	if open, _ := fields.Token(); open != json.Delim('{') {
		return nil, nil
	}
	for fields.More() {
		key, _ := fields.Token()
		name, _ := key.(string)
		var p property
		if fields.Decode(&p) != nil || !p.known() {
			return nil, fmt.Errorf("its field %q is of a kind that perch cannot show", agents.Shorten(name, 80))
		}
		list = append(list, p.question(name, slices.Contains(form.Required, name)))
		if len(list) > maxFields {
			return nil, fmt.Errorf("its form has more than %d fields", maxFields)
		}
	}
	return list, nil
}

func (p property) known() bool {
	return slices.Contains([]string{"string", "number", "integer", "boolean"}, p.Type) ||
		p.Type == "array" && len(p.Items.choices()) > 0
}

func (p property) question(name string, required bool) agents.Question {
	q := agents.Question{Text: cmp.Or(p.Title, name), Choices: p.choices(), Field: &agents.Field{
		Name: name, Type: p.Type, Format: p.Format, Required: required,
		Min: cmp.Or(p.Minimum, p.MinLength, p.MinItems), Max: cmp.Or(p.Maximum, p.MaxLength, p.MaxItems),
	}}
	if p.Description != "" {
		q.Header, q.Text = q.Text, p.Description
	}
	defaults := []any{p.Default}
	switch p.Type {
	case "boolean":
		q.Choices = []agents.Choice{{Label: "Yes", Value: "true"}, {Label: "No", Value: "false"}}
	case "array":
		q.Choices, q.Multiple = p.Items.choices(), true
		defaults, _ = p.Default.([]any)
	}
	for _, value := range defaults {
		text, isText := value.(string)
		if encoded, _ := json.Marshal(value); !isText && value != nil {
			text = string(encoded)
		}
		if i := slices.IndexFunc(q.Choices, func(c agents.Choice) bool { return valueOf(c) == text }); i >= 0 {
			q.Field.Default = append(q.Field.Default, q.Choices[i].Label)
		} else if text != "" && len(q.Choices) == 0 {
			q.Field.Default = append(q.Field.Default, text)
		}
	}
	return q
}

// choices gives each its own label, since answers name them by that.
func (o options) choices() (list []agents.Choice) {
	add := func(value, title string) {
		choice := agents.Choice{Label: cmp.Or(title, value)}
		if slices.ContainsFunc(list, func(c agents.Choice) bool { return c.Label == choice.Label }) {
			choice.Label += " (" + value + ")"
		}
		if choice.Label != value {
			choice.Value = value
		}
		if value != "" {
			list = append(list, choice)
		}
	}
	for i, value := range o.Enum {
		if i < len(o.EnumNames) {
			add(value, o.EnumNames[i])
		} else {
			add(value, "")
		}
	}
	for _, option := range slices.Concat(o.OneOf, o.AnyOf) {
		add(option.Const, option.Title)
	}
	return list
}

func valueOf(c agents.Choice) string { return cmp.Or(c.Value, c.Label) }
