package commands

import (
	"context"

	"perch/agents"
	"perch/agents/auth"
	"perch/agents/feature"
)

// NewCommand is a command to run.
type NewCommand struct {
	Command string `json:"command" doc:"For the person's shell. At most 16 KiB."`
	Plain   bool   `json:"plain,omitempty" doc:"Give it pipes instead of a terminal, so that most programs print no colour and ask nothing."`
	Outside bool   `json:"outside,omitempty" doc:"In a contained session: run this one command uncontained."`
}

// CommandList is the commands that run in a session.
type CommandList struct {
	Commands []ShellCommand `json:"commands" doc:"Oldest first."`
}

// InCommand is the part of a request that names a command.
type InCommand struct {
	feature.InSession
	Command string `path:"command"`
}

// RunRequest is the request of RunCommand.
type RunRequest struct {
	feature.Command
	Body NewCommand
}

// ReadRequest is the request of ReadCommand.
type ReadRequest struct {
	InCommand
	Reading
}

// EnterRequest is the request of EnterInput.
type EnterRequest struct {
	InCommand
	Body CommandInput
}

var RunCommand = feature.Endpoint[RunRequest, ShellCommand]{
	Permission: auth.Owner, Method: "POST", Path: "/sessions/{id}/commands", ID: "runCommand",
	Doc: "Run a shell command in the session's folder",
}

var ListCommands = feature.Endpoint[feature.InSession, CommandList]{
	Permission: auth.Owner, Method: "GET", Path: "/sessions/{id}/commands", ID: "listCommands",
	Doc: "List the shell commands that are running",
}

var ReadCommand = feature.Endpoint[ReadRequest, CommandOutput]{
	Permission: auth.Owner, Method: "GET", Path: "/sessions/{id}/commands/{command}", ID: "readCommand",
	Doc: "Get a shell command, with a piece of its output",
}

var EnterInput = feature.Endpoint[EnterRequest, feature.Nothing]{
	Permission: auth.Owner, Method: "POST", Path: "/sessions/{id}/commands/{command}/input", ID: "enterCommandInput",
	Doc: "Give a shell command a line of input",
}

var StopCommand = feature.Endpoint[InCommand, feature.Nothing]{
	Permission: auth.Owner, Method: "POST", Path: "/sessions/{id}/commands/{command}/stop", ID: "stopCommand",
	Doc: "Stop a shell command, and all that it started", Tolerant: true,
}

// Feature plugs it into the server.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{
		Work:   []func(context.Context){s.Run},
		Events: []agents.Payload{&CommandStarted{}, &CommandFinished{}},
		Routes: []feature.Route{
			feature.Serve(RunCommand, func(ctx context.Context, in *RunRequest) (ShellCommand, error) {
				return s.Start(ctx, in.Caller(ctx), in.ID,
					Launch{Command: in.Body.Command, Plain: in.Body.Plain, Outside: in.Body.Outside})
			}),
			feature.Serve(ListCommands, func(ctx context.Context, in *feature.InSession) (CommandList, error) {
				running, err := s.List(ctx, in.ID)
				return CommandList{running}, err
			}),
			feature.Serve(ReadCommand, func(ctx context.Context, in *ReadRequest) (CommandOutput, error) {
				return s.Read(ctx, in.ID, in.Command, in.Reading)
			}),
			feature.Serve(EnterInput, func(ctx context.Context, in *EnterRequest) (feature.Nothing, error) {
				return nil, s.Enter(ctx, in.ID, in.Command, in.Body)
			}),
			feature.Serve(StopCommand, func(ctx context.Context, in *InCommand) (feature.Nothing, error) {
				return nil, s.Stop(ctx, in.ID, in.Command)
			}),
		},
	}
}
