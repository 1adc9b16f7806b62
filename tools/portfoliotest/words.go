package portfoliotest

import (
	"fmt"
	"strings"

	"prodsec/rules"
)

// Each list has its commonest words first.
var (
	topics = strings.Fields(`Payment Customer Data Order Identity Billing Account Partner Cloud Mobile Search Device
		Inventory Analytics Fleet Claims Content Pricing Shipping Support Employee Vendor Sensor Document Message Media
		Catalog Ledger Checkout Booking Loyalty Fraud Tax Invoice Payroll Warehouse Route Network Storage Backup Video
		Voice Email Calendar Survey Contract Credit Loan Wallet Card Trade Market Energy Meter Patient Clinic Pharmacy
		Travel Ticket Retail Store Kiosk Factory Quality Supply Returns Campaign Consent Profile Session Telemetry Map
		Weather Learning Hiring Expense Budget Forecast Archive Print Camera Badge Parking Charging Rental Auction`)
	kinds = strings.Fields(`Service API Portal Platform Gateway App Manager Hub Engine Console Dashboard Sync Tracker
		Agent Connector Pipeline Studio Monitor Scheduler Worker Bridge Proxy Assistant Exchange Registry Controller
		Viewer Importer Router Broker Indexer Planner Client SDK Firmware Toolkit`)
	qualifiers = strings.Fields(`Internal EU US Legacy Pro Lite Next Global APAC Edge Enterprise Classic Beta Plus Core
		UK Nordic Go 2 3 360 X Express Premium Field Admin Public Nightly`)
	syllables = strings.Fields(`ar bel cor da el fin gal hal io jun kel lum mar nov or pra quil ros sol tam ul ver wyn
		xa yor zen bri cas del fer gro lin mon nex pol ran sta tor vi ka lo mi ne tu ra zo`)

	firstNames = strings.Fields(`Maria James Wei Priya Ahmed Sofia Daniel Yuki Olga Carlos Fatima Noah Ingrid Kwame
		Elena Hugo Imani Farid Grace Dev Carmen Liam Mei Arjun Zoe Tomas Amara Jonas Leila Pavel Nina Omar Ruth Sven
		Tara Uma Victor Wanda Ximena Yusuf`)
	lastNames = strings.Fields(`Smith Garcia Wang Patel Kim Novak Silva Haddad Mwangi Lindqvist Rossi Dubois Tanaka
		Ivanova Nguyen Schmidt Kowalski Hansen Ali Brown Costa Dunn Eze Fischer Gupta Horvat Ito Jensen Khan Lopez
		Moreau Nilsson Ortiz Park Quinn Reyes Sato Torres Usman Vogel`)

	types = []string{
		"Backend Service", "Web Application", "SaaS Application", "Mobile Application", "Internal Tool",
		"Data Pipeline", "Embedded Device", "Library", "Desktop Application", "",
	}
	environments = []string{"AWS", "Azure", "GCP", "On-premise", "Hybrid", "Customer-hosted", ""}

	reasons = []string{
		"The staging site is down until next week", "The workshop is booked for next month",
		"It leaves out the refund flow", "The vendor has yet to send its report", "We are moving to a new cluster",
		"The feature stays off until the next release", "The test accounts have expired",
	}
	prose = strings.Fields(`the data service user request token access key network boundary threat session account
		store encryption log trust client server flow admin database queue certificate role secret backup tenant
		audit control risk attacker spoofing tampering disclosure denial privilege mitigation asset rotation firewall
		gateway cache partner upload export retention consent signature replay injection validation monitoring alert`)
)

// newWords invents n words that all differ, in lower case.
func (g *generator) newWords(n int) []string {
	words := make([]string, 0, n)
	seen := map[string]bool{}
	for len(words) < n {
		word := anyOf(g, syllables) + anyOf(g, syllables)
		for seen[word] {
			word += anyOf(g, syllables)
		}
		seen[word] = true
		words = append(words, word)
	}
	return words
}

// newPeople returns Bob, and then n others.
func (g *generator) newPeople(n int) []rules.Person {
	people := []rules.Person{Bob}
	namesakes := map[string]int{}
	for range n {
		first, last := anyOf(g, firstNames), anyOf(g, lastNames)
		address := strings.ToLower(first + "." + last)
		namesakes[address]++
		if count := namesakes[address]; count > 1 {
			address += fmt.Sprint(count)
		}
		person := rules.Person{Email: address + "@example.com"}
		if g.chance(70) {
			person.Name = first + " " + last
		}
		people = append(people, person)
	}
	return people
}

// newName returns a name that no product has yet.
func (g *generator) newName() string {
	brand := anyOf(g, g.brands)
	brand = strings.ToUpper(brand[:1]) + brand[1:]
	topic, kind := commonOf(g, topics), commonOf(g, kinds)
	name := commonOf(g, []string{
		brand + " " + topic + " " + kind,
		topic + " " + anyOf(g, topics) + " " + kind,
		brand + " " + kind,
		topic + " " + kind,
		brand,
		strings.ToLower(brand + "-" + topic + "-" + kind),
		brand + topic,
		topic + " " + kind + " for " + brand,
	})
	for g.taken[letters(name)] {
		name += " " + anyOf(g, qualifiers)
	}
	g.taken[letters(name)] = true
	return name
}

var separators = strings.NewReplacer(" ", "", "-", "")

// letters is the same for names that differ only in case and punctuation.
func letters(name string) string { return strings.ToLower(separators.Replace(name)) }

// slug turns a name into a part of an address.
func slug(name string) string { return strings.ToLower(strings.ReplaceAll(name, " ", "-")) }

// sentence returns words from the field of security, with a few rare ones.
func (g *generator) sentence() string {
	words := make([]string, 6+g.IntN(10))
	for i := range words {
		words[i] = commonOf(g, prose)
	}
	words[g.IntN(len(words))] = commonOf(g, g.brands)
	return "The " + strings.Join(words, " ") + "."
}

// document returns Markdown of so many sections.
func (g *generator) document(title string, sections int) string {
	var text strings.Builder
	text.WriteString("# " + title + "\n")
	for range sections {
		heading := anyOf(g, []string{"Assets", "Trust boundaries", "Data flows", "Threats", "Mitigations"})
		fmt.Fprintf(&text, "\n## %s\n\n%s %s %s\n", heading, g.sentence(), g.sentence(), g.sentence())
	}
	return text.String()
}
