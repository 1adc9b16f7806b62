package config

import (
	"cmp"
	"time"
	_ "time/tzdata" // zones must resolve in an image that has none

	"prodsec/rules"
	"prodsec/rules/strictyaml"
)

// A word is a scalar in the settings file, with its line.
type word = strictyaml.Located[string]

type settingsFile struct {
	Database string `yaml:"database"`
	Policy   string `yaml:"policy"`
	HTTP     string `yaml:"http"`
	Ollama   struct {
		Host      string         `yaml:"host"`
		Model     string         `yaml:"model"`
		Timeout   time.Duration  `yaml:"timeout"`
		KeepAlive *time.Duration `yaml:"keep_alive"`
	} `yaml:"ollama"`
	Roles struct {
		Admins    []word `yaml:"admins"`
		Reviewers []word `yaml:"reviewers"`
	} `yaml:"roles"`
	Timezone   word                              `yaml:"timezone"`
	Digests    []strictyaml.Located[digestEntry] `yaml:"digests"`
	TeamDigest struct {
		Schedule word `yaml:"schedule"`
		Timezone word `yaml:"timezone"`
	} `yaml:"team_digest"`
	Reports       []strictyaml.Located[reportEntry] `yaml:"reports"`
	Notifications struct {
		GatherFor time.Duration `yaml:"gather_for"`
	} `yaml:"notifications"`
	Advisories        advisoriesEntry                            `yaml:"advisories"`
	MCPServers        map[string]strictyaml.Located[serverEntry] `yaml:"mcp_servers"`
	AllowSelfApproval bool                                       `yaml:"allow_self_approval"`
	AllowGuestsIn     []word                                     `yaml:"allow_guests_in"`
}

type digestEntry struct {
	Channel  string `yaml:"channel"`
	Label    *word  `yaml:"label"`
	Schedule word   `yaml:"schedule"`
	Timezone word   `yaml:"timezone"`
}

// parse reads a settings file. The error lists every fault in it.
func parse(path string, text []byte, env func(string) string) (Config, error) {
	var file settingsFile
	faults := &strictyaml.Faults{File: path}
	faults.Decode(text, &file)
	if err := faults.Err(); err != nil {
		return Config{}, err
	}

	c := Default()
	c.Database = file.Database
	c.PolicyPath = file.Policy
	c.Ollama = Ollama(file.Ollama)
	c.HTTP = file.HTTP
	c.AllowSelfApproval = file.AllowSelfApproval
	c.GatherFor = cmp.Or(file.Notifications.GatherFor, c.GatherFor)
	c.Roles.Admins = parseHolders(faults, file.Roles.Admins)
	c.Roles.Reviewers = parseHolders(faults, file.Roles.Reviewers)
	c.AllowGuestsIn = parseChannels(faults, file.AllowGuestsIn)

	c.Zone = parseZone(faults, file.Timezone, c.Zone)
	teamZone := parseZone(faults, file.TeamDigest.Timezone, c.Zone)
	c.TeamDigest = scheduleOrDefault(faults, file.TeamDigest.Schedule, teamZone)
	for _, entry := range file.Digests {
		c.Digests = append(c.Digests, parseDigest(faults, entry, c.Zone))
	}
	for _, entry := range file.Reports {
		c.Reports = append(c.Reports, parseReport(faults, entry, c.Zone))
	}

	c.Advisories = parseAdvisories(faults, file.Advisories, c.Zone)
	c.Servers = parseServers(faults, file.MCPServers, env)
	if err := faults.Err(); err != nil {
		return Config{}, err
	}
	return c, nil
}

func parseDigest(faults *strictyaml.Faults, entry strictyaml.Located[digestEntry], defaultZone *time.Location) Digest {
	const needsChannel = `a digest needs a channel: an id such as C024BE91L, or a name in quotes such as "#security"`
	channel, err := rules.ParseChannel(entry.Value.Channel)
	if err != nil {
		faults.Addf(entry.Line, needsChannel)
	}
	zone := parseZone(faults, entry.Value.Timezone, defaultZone)
	return Digest{
		Channel:  channel,
		Schedule: scheduleOrDefault(faults, entry.Value.Schedule, zone),
		Label:    parseLabel(faults, entry.Value.Label),
	}
}

// parseLabel returns "" if there is no label.
func parseLabel(faults *strictyaml.Faults, entry *word) string {
	if entry == nil {
		return ""
	}
	labels, err := rules.ParseLabels(entry.Value)
	if err != nil {
		faults.Addf(entry.Line, "%v", err)
	}
	return labels.String()
}

func parseChannels(faults *strictyaml.Faults, entries []word) []string {
	var all []string
	for _, entry := range entries {
		channel, err := rules.ParseChannel(entry.Value)
		if err != nil {
			faults.Addf(entry.Line, "%v", err)
			continue
		}
		all = append(all, channel)
	}
	return all
}

func parseZone(faults *strictyaml.Faults, name word, fallback *time.Location) *time.Location {
	if name.Value == "" {
		return fallback
	}
	location, err := time.LoadLocation(name.Value)
	if err != nil {
		faults.Addf(name.Line, "unknown time zone %q; use a name such as Europe/Berlin", name.Value)
		return fallback
	}
	return location
}

// scheduleOrDefault parses spec. If the file leaves it out, the schedule is weekday mornings.
func scheduleOrDefault(faults *strictyaml.Faults, spec word, zone *time.Location) Schedule {
	if spec.Line == 0 {
		return weekdayMornings(zone)
	}
	s, err := ParseSchedule(spec.Value, zone)
	if err != nil {
		faults.Addf(spec.Line, "%v", err)
	}
	return s
}
