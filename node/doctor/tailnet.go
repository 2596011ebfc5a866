package doctor

import (
	"slices"
	"strings"
	"time"

	"perch/node/status"
)

const (
	subjectTailnet     = "Tailnet"
	subjectOwner       = "Owner"
	subjectCertificate = "Certificate"
	subjectKey         = "Key expiry"
)

// Tailnet judges the membership, the owner, the certificate and the node key.
func Tailnet(s status.Tailnet) []Finding {
	var troubles []Finding
	for _, problem := range s.Problems {
		troubles = append(troubles, judge(problem, s))
	}
	var findings []Finding
	for _, subject := range []string{subjectTailnet, subjectOwner, subjectCertificate, subjectKey} {
		own := slices.DeleteFunc(slices.Clone(troubles), func(f Finding) bool { return f.Subject != subject })
		if len(own) == 0 && (s.State == status.Running || len(troubles) == 0 && subject == subjectTailnet) {
			own = []Finding{untroubled(subject, s).about(subject)}
		}
		findings = append(findings, own...)
	}
	return findings
}

func judge(p status.TailnetProblem, s status.Tailnet) Finding {
	failure, warning := Fail(p.Detail, p.Remedy), Warn(p.Detail, p.Remedy)
	switch p.Code {
	case "no_owner":
		return failure.about(subjectOwner)
	case "magicdns_off", "https_off":
		return warning.about(subjectCertificate)
	case "certificate_failed":
		if s.CertificateExpiry != nil {
			return warning.about(subjectCertificate)
		}
		return failure.about(subjectCertificate)
	case "key_expiring":
		return warning.about(subjectKey)
	case "key_expired":
		return failure.about(subjectKey)
	}
	return failure.about(subjectTailnet)
}

func untroubled(subject string, s status.Tailnet) Finding {
	const wait = "Check again in a minute."
	switch {
	case s.State == status.Off:
		return Info("Not joined, so only this machine's own browser gets in.", "To add your phone, run `perch login`.")
	case s.State != status.Running:
		return Warn("Still joining.", wait)
	case subject == subjectTailnet:
		return OK("Joined as %s.", s.DNSName)
	case subject == subjectOwner && len(s.Owners) == 0:
		return OK("Whoever the tailnet's policy grants it to.")
	case subject == subjectOwner:
		return OK("%s", strings.Join(s.Owners, ", "))
	case subject == subjectCertificate && s.CertificateExpiry == nil:
		return Warn("The first one is on its way.", wait)
	case subject == subjectCertificate:
		return OK("Valid until %s, and renewed ahead of that.", s.CertificateExpiry.Format(time.DateOnly))
	case s.KeyExpiry == nil:
		return OK("The node key does not expire.")
	}
	return OK("The node key lasts until %s.", s.KeyExpiry.Format(time.DateOnly))
}
