package rules

type fixWithinEntry struct {
	Critical number `yaml:"critical" doc:"7 by default"`
	High     number `yaml:"high" doc:"30 by default"`
	Medium   number `yaml:"medium" doc:"90 by default"`
	Low      number `yaml:"low" doc:"120 by default"`
	Info     number `yaml:"info" doc:"No limit by default"`
}

func (b *builder) setBlockTests(given names) {
	if given.Line == 0 {
		return
	}
	var from Severity
	for _, entry := range given.Value {
		severity := Severity(b.oneOf("block_tests", entry, "critical", "high", "medium", "low", "info"))
		if from == "" || severity.Rank() < from.Rank() {
			from = severity
		}
	}
	takesEffect := b.declare("block_tests", "", given.Line, from)
	if takesEffect {
		b.policy.Tests.From = from
	}
}

// setFixWithin keeps the days of a severity that is left out.
func (b *builder) setFixWithin(given fixWithinEntry) {
	inOrder := []number{given.Critical, given.High, given.Medium, given.Low, given.Info}
	for i, severity := range TestSeverities {
		days := inOrder[i]
		if days.Line == 0 {
			continue
		}
		takesEffect := b.declare("fix_within_days", string(severity), days.Line, days.Value)
		if takesEffect {
			b.policy.Tests.FixWithinDays[severity] = b.days(days)
		}
	}
}
