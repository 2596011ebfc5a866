// Package conformance is the suite that every driver passes: the real perch binary runs the agent's real, pinned CLI
// against the scripted model. An agent joins with a test that calls conform.
package conformance
