package config

import "prodsec/rules"

// SampleControls returns a fictional team's inventory. The ids come from the frameworks, but the texts are our own.
func SampleControls() []rules.Control {
	const (
		cis  = "CIS v8"
		nist = "NIST 800-53"
		soc2 = "SOC 2"

		cloud      = "Cloud Platform"
		identity   = "Identity"
		operations = "Security Operations"
		product    = "Product Security"
	)
	return []rules.Control{
		{
			ID:        "CIS-3.11",
			Framework: cis,
			Title:     "Encrypted storage",
			Description: "Disks, databases and buckets that hold sensitive data have encryption at rest, with keys" +
				" that we manage.",
			Status:   rules.Implemented,
			Owner:    cloud,
			Mappings: []string{"NIST-SC-28"},
		},
		{
			ID:        "CIS-6.3",
			Framework: cis,
			Title:     "A second factor on internet-facing apps",
			Description: "Signing in to anything that can be reached from the internet takes multi-factor " +
				"authentication (MFA, 2FA).",
			Status:   rules.Implemented,
			Owner:    identity,
			Mappings: []string{"SOC2-CC6.1"},
		},
		{
			ID:        "CIS-8.2",
			Framework: cis,
			Title:     "Logging is on everywhere",
			Description: "Every server and cloud service sends audit logs to one place, including CloudTrail and " +
				"the access logs of S3 buckets and load balancers.",
			Status:   rules.NotImplemented,
			Owner:    cloud,
			Mappings: []string{"NIST-AU-2", "NIST-AU-3", "SOC2-CC7.2"},
		},
		{
			ID:        "CIS-11.2",
			Framework: cis,
			Title:     "Backups run by themselves",
			Description: "Production data is backed up on a schedule, so that it can be restored and recovered " +
				"with nobody having to remember.",
			Status:   rules.Implemented,
			Owner:    cloud,
			Mappings: []string{},
		},
		{
			ID:          "CIS-16.12",
			Framework:   cis,
			Title:       "Code is checked by tools",
			Description: "Static and dynamic analysis (SAST and DAST) run on our own code before it is released.",
			Status:      rules.Implemented,
			Owner:       product,
			Mappings:    []string{"NIST-SA-11"},
		},
		{
			ID:        "CIS-16.13",
			Framework: cis,
			Title:     "Products get a pen test",
			Description: "A tester who did not build it runs a penetration test (pentest) against each web " +
				"product.",
			Status:   rules.Implemented,
			Owner:    product,
			Mappings: []string{"NIST-SA-11"},
		},
		{
			ID:        "NIST-AC-2",
			Framework: nist,
			Title:     "Accounts have a life cycle",
			Description: "User accounts are approved before they are made, reviewed each quarter, and disabled " +
				"when someone leaves (offboarding).",
			Status:   rules.Implemented,
			Owner:    identity,
			Mappings: []string{"SOC2-CC6.1"},
		},
		{
			ID:        "NIST-AU-2",
			Framework: nist,
			Title:     "We decide which events are logged",
			Description: "Each system has a list of the events that it must log, such as sign-ins, changes of " +
				"privilege and access to stored data.",
			Status:   rules.Partial,
			Owner:    operations,
			Mappings: []string{"SOC2-CC7.2"},
		},
		{
			ID:        "NIST-AU-3",
			Framework: nist,
			Title:     "Log records say enough",
			Description: "Each audit log record says who did what, to which object, when, from where, and with " +
				"what outcome.",
			Status:   rules.Partial,
			Owner:    operations,
			Mappings: []string{"SOC2-CC7.2"},
		},
		{
			ID:        "NIST-IR-4",
			Framework: nist,
			Title:     "Incidents are handled by a plan",
			Description: "Incident response has named people and rehearsed steps to contain a breach, recover, and" +
				" learn from it.",
			Status:   rules.Implemented,
			Owner:    operations,
			Mappings: []string{},
		},
		{
			ID:        "NIST-RA-5",
			Framework: nist,
			Title:     "Vulnerabilities are scanned for",
			Description: "Hosts and third-party components are scanned for known vulnerabilities, and patched by " +
				"severity.",
			Status:   rules.Implemented,
			Owner:    product,
			Mappings: []string{},
		},
		{
			ID:        "NIST-SA-11",
			Framework: nist,
			Title:     "Developers test for security",
			Description: "Each release gets the security testing that its design calls for, and the flaws that " +
				"turn up are tracked until they are fixed.",
			Status:   rules.Implemented,
			Owner:    product,
			Mappings: []string{"SOC2-CC8.1"},
		},
		{
			ID:          "NIST-SC-28",
			Framework:   nist,
			Title:       "Stored data is protected",
			Description: "Data at rest is encrypted, so that a lost disk or a copied snapshot gives nothing away.",
			Status:      rules.Implemented,
			Owner:       cloud,
			Mappings:    []string{"SOC2-CC6.1"},
		},
		{
			ID:        "SOC2-CC6.1",
			Framework: soc2,
			Title:     "Only the right people get in",
			Description: "Logical access to systems and data goes by role, with least privilege and single " +
				"sign-on.",
			Status:   rules.Implemented,
			Owner:    identity,
			Mappings: []string{},
		},
		{
			ID:        "SOC2-CC7.2",
			Framework: soc2,
			Title:     "Logs are watched",
			Description: "Monitoring of system and access logs raises an alert on unusual activity, and someone " +
				"looks into each.",
			Status:   rules.Partial,
			Owner:    operations,
			Mappings: []string{},
		},
		{
			ID:        "SOC2-CC8.1",
			Framework: soc2,
			Title:     "Changes are approved before they ship",
			Description: "Change management: each change to production is reviewed, tested and approved by someone" +
				" other than its author before it is deployed.",
			Status:   rules.NotAssessed,
			Mappings: []string{},
		},
	}
}
