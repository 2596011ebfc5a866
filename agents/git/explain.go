package git

import (
	"regexp"

	"perch/agents"
)

// Codes of what stops the person's own git.
const (
	CodeNoIdentity  = "no_identity"
	CodeKeyLocked   = "key_locked"
	CodeRefused     = "remote_refused"
	CodeUnreachable = "remote_unreachable"
	CodeBehind      = "non_fast_forward"
	CodeProtected   = "protected_branch"
	CodeConflict    = "conflict"
	CodeDirty       = "dirty_checkout"
	CodeNoBranch    = "no_remote_branch"
)

type explanation struct {
	says    string // a pattern
	problem agents.Problem
}

func explains(pattern, code, detail, remedy string) explanation {
	return explanation{"(?m)" + pattern, agents.Problem{Code: code, Detail: detail, Remedy: remedy}}
}

// explanations match the starts of git's own lines, so that what a hook prints is not taken for them.
var explanations = []explanation{
	explains(`^(Author|Committer) identity unknown|^fatal: (empty ident name|unable to auto-detect email)`,
		CodeNoIdentity, "git does not know your name and email address.",
		"In a chat, run `!git config --global user.name 'Your Name'`, and the same with `user.email`."),
	explains(`^error: gpg failed to sign`, CodeKeyLocked, "Your GPG key is locked or missing, so nothing was signed.",
		"To unlock it, run `!echo | gpg --pinentry-mode loopback --clearsign` in a chat."),
	explains(`^error: .*(Load key|Couldn't (load|find|sign|get agent)|passphrase|No private key)`,
		CodeKeyLocked, "Your SSH signing key is locked or missing, so nothing was signed.",
		"To unlock it, run `!ssh-add` in a chat."),
	explains(`^(\S+: )?Permission denied \(publickey`, CodeKeyLocked,
		"The remote took none of your SSH keys. Yours may be locked.",
		"To unlock it, run `!ssh-add` in a chat. Or connect its forge, and use the remote's https address."),
	explains(`^Host key verification failed`, CodeRefused, "This machine does not know the remote's SSH host key.",
		"In a chat, run `!git fetch`, compare the fingerprint, and answer its question."),
	explains(`^remote:.*((?i:protected branch)|GH006|GH013)|^ ! \[remote rejected\].*protected`, CodeProtected,
		"The remote protects this branch, and refused the push.",
		"Move the commits to a new branch, and open a pull request."),
	explains(`^ ! \[rejected\].*\((non-fast-forward|fetch first|stale info)\)`, CodeBehind,
		"The remote's branch has commits that this one lacks, so nothing was pushed.",
		"Pull them, then push again."),
	explains(`^fatal: (could not read (Username|Password)|Authentication failed)`, CodeRefused,
		"The remote wants a sign-in, and git has none that it takes.",
		"Connect its forge in Settings, under Forges, or give git a credential helper."),
	explains(`^fatal: .*returned error: 40[13]|^(remote|ERROR): (Write access|Permission to)`, CodeRefused,
		"Your account is not allowed to do this in the remote's repository.",
		"Ask for access, or use a token that may write to it."),
	explains(`^ ! \[remote rejected\]`, CodeRefused, "The remote refused the push.",
		"Its reason is in the output. Put that right, then push again."),
	explains(`^fatal: (repository .* not found|.* does not (appear to be a git repository|exist))|`+
		`^(remote|ERROR): Repository not found`, CodeRefused,
		"The remote has no such repository, or hides it from your account.",
		"Check its address. If it is private, connect its forge in Settings, under Forges."),
	explains(`^fatal: couldn't find remote ref`, CodeNoBranch, "The remote has no such branch.", "Check its name."),
	explains(`^fatal: unable to (access|connect|look up)|^ssh: (Could not resolve|connect to host)`, CodeUnreachable,
		"The remote could not be reached.", "Check this machine's network, then try again."),
	explains(`^CONFLICT \(`, CodeConflict, "Both sides have changed the same lines.",
		"Have the agent resolve the conflicts, or abort the merge."),
	explains(`^error: (Your local changes|The following untracked working tree files)`, CodeDirty,
		"Uncommitted files are in the way, so git changed nothing.", "Commit or move the files that it names."),
	explains(`^fatal: Unable to create .*\.lock'`, agents.CodeBusy, "Another git is at work in this repository.",
		"Try again. If none is, delete the lock file that the output names."),
}

// Explain words a failure by what git printed. It is nil for one that it does not know.
func Explain(output string) *agents.Problem {
	for _, e := range explanations {
		if regexp.MustCompile(e.says).MatchString(output) {
			return &e.problem
		}
	}
	return nil
}
