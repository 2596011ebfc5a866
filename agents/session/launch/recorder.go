package launch

import (
	"slices"

	"perch/agents"
	"perch/agents/session/run"
)

// recorder is a spare's output. It sends the frames at once, and keeps all for the session. That numbers the frames in
// the same way when it is told of them, so the holder passes none on twice.
type recorder struct {
	conn    run.Conn
	written uint64
	said    []func(agents.Output)
	failed  bool
	gone    bool // the process, or its output
}

// maxSaid ends an agent that floods its output before it has had a prompt.
const maxSaid = 1000

func (r *recorder) read(from *run.Run, batch *run.Batch) {
	if from.Read(batch.Batch); batch.Err != nil || batch.Exit != nil || len(r.said) > maxSaid {
		r.failed, r.gone = true, true
	}
}

func (r *recorder) keep(say func(agents.Output)) { r.said = append(r.said, say) }

func (r *recorder) Write(frame []byte) {
	frame = slices.Clone(frame)
	r.written++
	r.conn.Write(r.written, slices.Concat(frame, []byte{'\n'}))
	r.keep(func(out agents.Output) { out.Write(frame) })
}

func (r *recorder) Emit(p agents.Payload)     { r.keep(func(out agents.Output) { out.Emit(p) }) }
func (r *recorder) Ready()                    { r.keep(agents.Output.Ready) }
func (r *recorder) Offer(c agents.Catalog)    { r.keep(func(out agents.Output) { out.Offer(c) }) }
func (r *recorder) ModeChanged(m agents.Mode) { r.keep(func(out agents.Output) { out.ModeChanged(m) }) }

func (r *recorder) ModelKept(model, effort string) {
	r.keep(func(out agents.Output) { out.ModelKept(model, effort) })
}

// A spare has no turn, so one that acts as if it had is given up.
func (r *recorder) Fail(*agents.Problem)         { r.failed = true }
func (r *recorder) Delta(string, bool, string)   { r.failed = true }
func (r *recorder) Finish(string)                {}
func (r *recorder) Printed(string, string, bool) {}

func (r *recorder) Check(agents.ToolCall) agents.Verdict {
	r.failed = true
	return agents.Verdict{Effect: agents.EffectDeny}
}

func (r *recorder) MayReload() bool {
	r.failed = true
	return false
}
