package doctor

import (
	"slices"
	"strings"
	"time"

	"perch/agents/health"
	"perch/node/status"
)

const (
	subjectTailnet     = "Tailnet"
	subjectOwner       = "Owner"
	subjectCertificate = "Certificate"
	subjectKey         = "Key expiry"
)

// Tailnet judges the membership, the owner, the certificate and the node key.
func Tailnet(s status.Tailnet) []health.Finding {
	var troubles []health.Finding
	for _, problem := range s.Problems {
		troubles = append(troubles, judge(problem, s))
	}
	var findings []health.Finding
	for _, subject := range []string{subjectTailnet, subjectOwner, subjectCertificate, subjectKey} {
		own := slices.DeleteFunc(slices.Clone(troubles), func(f health.Finding) bool { return f.Subject != subject })
		if len(own) == 0 && (s.State == status.Running || len(troubles) == 0 && subject == subjectTailnet) {
			own = []health.Finding{untroubled(subject, s).About(subject)}
		}
		findings = append(findings, own...)
	}
	return findings
}

func judge(p status.TailnetProblem, s status.Tailnet) health.Finding {
	failure, warning := health.Fail(p.Detail, p.Remedy), health.Warn(p.Detail, p.Remedy)
	switch p.Code {
	case "no_owner":
		return failure.About(subjectOwner)
	case "magicdns_off", "https_off", "certificate_expiring":
		return warning.About(subjectCertificate)
	case "certificate_failed":
		if s.CertificateExpiry != nil {
			return warning.About(subjectCertificate)
		}
		return failure.About(subjectCertificate)
	case "ephemeral":
		return warning.About(subjectTailnet)
	case "key_expiring":
		return warning.About(subjectKey)
	case "key_expired":
		return failure.About(subjectKey)
	}
	return failure.About(subjectTailnet)
}

func untroubled(subject string, s status.Tailnet) health.Finding {
	const wait = "Check again in a minute."
	switch {
	case s.State == status.Off:
		return health.Info("Not joined, so only this machine's own browser gets in.",
			"To add your phone, run `perch login`.")
	case s.State != status.Running:
		return health.Warn("Still joining.", wait)
	case subject == subjectTailnet:
		return health.OK("Joined as %s.", s.DNSName)
	case subject == subjectOwner && len(s.Owners) == 0:
		return health.OK("Whoever the tailnet's policy grants it to.")
	case subject == subjectOwner:
		return health.OK("%s", strings.Join(s.Owners, ", "))
	case subject == subjectCertificate && s.CertificateExpiry == nil:
		return health.Warn("The first one is on its way.", wait)
	case subject == subjectCertificate:
		return health.OK("Valid until %s.", s.CertificateExpiry.Format(time.DateOnly))
	case s.KeyExpiry == nil:
		return health.OK("The node key does not expire.")
	}
	return health.OK("The node key lasts until %s.", s.KeyExpiry.Format(time.DateOnly))
}
