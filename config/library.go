package config

import (
	"embed"
	"strings"

	"prodsec/rules"
)

//go:embed guides/*.md
var guides embed.FS

// SampleGuides gives the name and the text of each guide of a fictional security team.
func SampleGuides(yield func(name string, text []byte) bool) {
	entries, _ := guides.ReadDir("guides") // what is embedded can always be read
	for _, entry := range entries {
		if text, _ := guides.ReadFile("guides/" + entry.Name()); !yield(entry.Name(), text) {
			return
		}
	}
}

// SampleControls returns a fictional team's inventory. The ids are the frameworks' own, and the words are not.
func SampleControls() (all []rules.Control) {
	frameworks := map[string]string{"CIS": "CIS v8", "NIST": "NIST 800-53", "SOC2": "SOC 2"}
	add := func(id string, status rules.ControlStatus, owner, mappings, title, description string) {
		prefix, _, _ := strings.Cut(id, "-")
		all = append(all, rules.Control{ID: id, Framework: frameworks[prefix], Title: title, Description: description, Status: status, Owner: owner, Mappings: strings.Fields(mappings)})
	}
	const cloud, identity, operations, product = "Cloud Platform", "Identity", "Security Operations", "Product Security"
	add("CIS-3.11", rules.Implemented, cloud, "NIST-SC-28", "Encrypted storage",
		"Disks, databases and buckets that hold sensitive data have encryption at rest, with keys that we manage.")
	add("CIS-6.3", rules.Implemented, identity, "SOC2-CC6.1", "A second factor on internet-facing apps",
		"Signing in to anything that can be reached from the internet takes multi-factor authentication (MFA, 2FA).")
	add("CIS-8.2", rules.NotImplemented, cloud, "NIST-AU-2 NIST-AU-3 SOC2-CC7.2", "Logging is on everywhere",
		"Every server and cloud service sends audit logs to one place, including CloudTrail and the access logs of S3 buckets and load balancers.")
	add("CIS-11.2", rules.Implemented, cloud, "", "Backups run by themselves",
		"Production data is backed up on a schedule, so that it can be restored and recovered with nobody having to remember.")
	add("CIS-16.12", rules.Implemented, product, "NIST-SA-11", "Code is checked by tools",
		"Static and dynamic analysis (SAST and DAST) run on our own code before it is released.")
	add("CIS-16.13", rules.Implemented, product, "NIST-SA-11", "Products get a pen test",
		"A tester who did not build it runs a penetration test (pentest) against each web product.")
	add("NIST-AC-2", rules.Implemented, identity, "SOC2-CC6.1", "Accounts have a life cycle",
		"User accounts are approved before they are made, reviewed each quarter, and disabled when someone leaves (offboarding).")
	add("NIST-AU-2", rules.Partial, operations, "SOC2-CC7.2", "We decide which events are logged",
		"Each system has a list of the events that it must log, such as sign-ins, changes of privilege and access to stored data.")
	add("NIST-AU-3", rules.Partial, operations, "SOC2-CC7.2", "Log records say enough",
		"Each audit log record says who did what, to which object, when, from where, and with what outcome.")
	add("NIST-IR-4", rules.Implemented, operations, "", "Incidents are handled by a plan",
		"Incident response has named people and rehearsed steps to contain a breach, recover, and learn from it.")
	add("NIST-RA-5", rules.Implemented, product, "", "Vulnerabilities are scanned for",
		"Hosts and third-party components are scanned for known vulnerabilities, and patched by severity.")
	add("NIST-SA-11", rules.Implemented, product, "SOC2-CC8.1", "Developers test for security",
		"Each release gets the security testing that its design calls for, and the flaws that turn up are tracked until they are fixed.")
	add("NIST-SC-28", rules.Implemented, cloud, "SOC2-CC6.1", "Stored data is protected",
		"Data at rest is encrypted, so that a lost disk or a copied snapshot gives nothing away.")
	add("SOC2-CC6.1", rules.Implemented, identity, "", "Only the right people get in",
		"Logical access to systems and data goes by role, with least privilege and single sign-on.")
	add("SOC2-CC7.2", rules.Partial, operations, "", "Logs are watched",
		"Monitoring of system and access logs raises an alert on unusual activity, and someone looks into each.")
	add("SOC2-CC8.1", rules.NotAssessed, "", "", "Changes are approved before they ship",
		"Change management: each change to production is reviewed, tested and approved by someone other than its author before it is deployed.")
	return all
}
