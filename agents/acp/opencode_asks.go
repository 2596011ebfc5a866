package acp

import (
	"cmp"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/acp/relay"
	"perch/agents/jsonrpc"
	"perch/agents/patch"
)

var openCodeOptions = []agents.AskOption{
	{ID: "once", Label: "Allow once", Allows: true},
	{ID: "reject", Label: "Reject"},
}

// describeOpenCodeAsk adds an ask to what is known of its call. An ask's kind and input are those of a permission,
// such as leaving the folder, and not those of the tool.
func (c *conversation) describeOpenCodeAsk(opened *agents.Ask, k *call, u toolUpdate) {
	dir, args, own := c.launch.Spec.Dir, jsonrpc.Decode[arguments](u.RawInput), k.Input
	outside := cmp.Or(args.ParentDir, strings.Join(args.Directories, ", "))
	if outside != "" {
		opened.Reason, u.Title = "It reaches outside the session's folders: "+outside, ""
	}
	if u.Title == "doom_loop" {
		opened.Reason, u.Title = "It has made the same call three times in a row.", ""
	}
	c.merge(k, u)
	k.Input = cmp.Or(own, k.Input)
	if k.Diffs == nil {
		k.Diffs = proposed(args, dir)
	}
	k.Asked = k.Diffs != nil
}

func proposed(args arguments, dir string) (diffs []agents.Diff) {
	for _, file := range args.Files {
		diffs = append(diffs, patch.Unified(absolute(dir, cmp.Or(file.MovePath, file.FilePath)), file.Patch))
	}
	if diffs == nil && args.Diff != "" {
		diffs = append(diffs, patch.Unified(absolute(dir, args.FilePath), args.Diff))
	}
	return diffs
}

func (c *conversation) subagentAsked(e event, out agents.Output) {
	p := e.Properties
	u := toolUpdate{ToolCallID: cmp.Or(p.Tool.CallID,
		p.ID), Title: p.Permission, Kind: openCodeKinds[p.Permission], RawInput: p.Metadata}
	k := c.track(u)
	k.Parent = cmp.Or(k.Parent, c.OpenCode.Parents[p.SessionID], p.SessionID)
	if u.Kind != "" {
		u.Title = ""
	}
	c.openAsk(p.ID, ask{Relayed: true, Options: openCodeOptions}, u, out)
}

type question struct {
	Question, Header string
	Multiple         bool
	Options          []agents.Choice
}

func (c *conversation) questionAsked(e event, out agents.Output) {
	p := e.Properties
	opened := agents.Ask{ID: p.ID, Type: agents.AskQuestion}
	for _, q := range p.Questions {
		opened.Questions = append(opened.Questions,
			agents.Question{Text: q.Question, Header: q.Header, Multiple: q.Multiple, Choices: q.Options})
	}
	c.Asks[p.ID] = ask{Relayed: true, Call: p.Tool.CallID, Questions: max(1, len(p.Questions))}
	out.Emit(&agents.AskOpened{Ask: opened})
}

func (c *conversation) answerRelayed(id string, a ask, answer agents.Answer, out agents.Output) {
	post := relay.Posting{Path: "/question/" + id + "/reply"}
	switch {
	case a.Questions == 0:
		post.Path, post.Body = "/permission/"+id+"/reply", object{"reply": a.option(answer)}
		if answer.Reason != "" {
			post.Body["message"] = answer.Reason
		}
	case answer.Allow:
		post.Body = object{"answers": answer.Answers}
	case answer.Reason != "":
		post.Body = object{
			"answers": slices.Repeat([][]string{{"I will not answer, because: " + answer.Reason}}, a.Questions),
		}
	default:
		post.Path, post.Body = "/question/"+id+"/reject", object{}
	}
	c.request(out, relay.Post, "", post)
}
