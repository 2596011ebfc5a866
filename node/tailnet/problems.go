package tailnet

import (
	"fmt"
	"time"

	"perch/node/status"
)

const (
	plainHTTPCost = "perch serves plain HTTP instead. " +
		"The tailnet still encrypts it, but browsers allow no installing, " +
		"notifications, microphone or offline start there."
	ownerRemedy = "start perch with `--owner LOGIN`, or grant " + string(ownerGrant) +
		" in the tailnet's access policy."
	disableExpiry = "turn off key expiry for this machine on the Machines page of the Tailscale admin console."
)

func problem(code, detail, remedy string) status.TailnetProblem {
	return status.TailnetProblem{Code: code, Detail: detail, Remedy: remedy}
}

func startFailed(cause string) status.TailnetProblem {
	return problem("start_failed", "Tailscale could not start: "+cause+".",
		"Remove the cause; perch keeps trying. "+
			"If the saved identity is damaged, delete the `tailnet` folder in the data folder "+
			"and join again. An OAuth client secret needs `--tag`.")
}

func keyUnreadable(err error) status.TailnetProblem {
	return problem("authkey_unreadable", fmt.Sprintf("The auth key file cannot be used: %v.", err),
		"Put a key in that file, which perch keeps reading, or run `perch login`.")
}

func loginRefused(words string, keyed bool) status.TailnetProblem {
	if keyed {
		return problem("authkey_rejected", "The control server refused the auth key: "+words+".",
			"Run `perch login`, or make a new key and put it in the `--authkey-file`, or in TS_AUTHKEY and restart.")
	}
	return problem("login_refused", "The control server refused the login: "+words+".",
		"Ask the tailnet's admin, or start perch with an auth key in TS_AUTHKEY.")
}

func loginPending() status.TailnetProblem {
	return problem("login_pending", "This machine is waiting for you to log it in.",
		"Open the page that `perch login` prints.")
}

func controlUnreachable(cause string) status.TailnetProblem {
	if cause != "" {
		cause = ": " + cause
	}
	return problem("control_unreachable", "The control server does not answer"+cause+".",
		"Check this machine's internet connection, and `--control-url` if you set it. perch keeps trying.")
}

func approvalPending() status.TailnetProblem {
	return problem("approval_pending", "The tailnet admits new devices only once an admin approves them.",
		"Approve this machine on the Machines page of the Tailscale admin console.")
}

func keyExpired(at time.Time) status.TailnetProblem {
	return problem("key_expired",
		"This machine's node key expired on "+at.Format(time.DateOnly)+", so the tailnet cannot reach it.",
		"Run `perch login` on the machine, or "+disableExpiry)
}

func keyExpiring(at time.Time) status.TailnetProblem {
	return problem("key_expiring",
		"This machine's node key expires on "+at.Format(time.DateOnly)+
			". It then needs `perch login` on the machine itself.",
		"To avoid that, "+disableExpiry)
}

func magicDNSOff() status.TailnetProblem {
	return problem("magicdns_off", "MagicDNS is off, so this machine has no name and no certificate. "+plainHTTPCost,
		"Turn on MagicDNS and HTTPS certificates on the DNS page of the Tailscale admin console.")
}

func httpsOff() status.TailnetProblem {
	return problem("https_off", "The tailnet issues no HTTPS certificates. "+plainHTTPCost,
		"Turn on HTTPS certificates on the DNS page of the Tailscale admin console.")
}

func certificateFailed(err error, holdsOne bool) status.TailnetProblem {
	detail := "No HTTPS certificate could be had: " + redact(err.Error(), "") + ". " + plainHTTPCost
	if holdsOne {
		detail = "The HTTPS certificate is still valid, but renewing it failed: " + redact(err.Error(), "") + "."
	}
	return problem("certificate_failed", detail,
		"Check that this machine reaches Let's Encrypt and that its clock is right. perch keeps trying.")
}

func noOwner() status.TailnetProblem {
	return problem("no_owner",
		"This machine is tagged, so it belongs to no user, and no owner is configured. "+
			"It admits nobody without a grant.",
		"To let someone in, "+ownerRemedy)
}

func machineRemoved() status.TailnetProblem {
	return problem("machine_removed",
		"This machine has been removed from the tailnet: an admin deleted it, or it joined with an ephemeral key and "+
			"then went offline.",
		"Run `perch login`. Or make a key that is not ephemeral, and put it in the `--authkey-file`, or in "+
			"TS_AUTHKEY and restart. Sessions and settings are kept.")
}

func joinedEphemeral() status.TailnetProblem {
	return problem("ephemeral",
		"This machine joined as ephemeral, so the tailnet deletes it soon after it sleeps or goes offline.",
		"To keep it, take `ephemeral=true` off the OAuth client secret, remove the machine from the tailnet, and "+
			"join again.")
}

func lockedOut(nodeKey string) status.TailnetProblem {
	return problem("locked_out", "Tailnet Lock is on and this machine is not signed, so no device can reach it.",
		"On a signing device, run `tailscale lock sign "+nodeKey+"`, or sign it from the Machines page of the "+
			"Tailscale admin console.")
}
