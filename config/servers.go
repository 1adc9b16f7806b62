package config

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"prodsec/rules/lazyregexp"
	"prodsec/rules/strictyaml"
)

// A Server is an MCP server to attach. It has a Command or a URL.
type Server struct {
	Name    string
	Command []string
	// Env is the whole of the command's environment, as NAME=value.
	Env []string
	URL string
	// Token, if set, goes to URL as a bearer token.
	Token                 string
	ReadTools, WriteTools []string
	// ForMembers opens its tools to every member, and not only to reviewers.
	ForMembers bool
}

type serverEntry struct {
	Command    []string `yaml:"command"`
	Env        []string `yaml:"env"`
	URL        string   `yaml:"url"`
	TokenEnv   string   `yaml:"token_env"`
	ReadTools  []string `yaml:"read_tools"`
	WriteTools []string `yaml:"write_tools"`
	Members    bool     `yaml:"members"`
}

var (
	// A server's name has no double underscore, so SERVER__TOOL can mean only one thing.
	serverName   = lazyregexp.New(`^[a-z][a-z0-9]*([_-][a-z0-9]+)*$`)
	variableName = lazyregexp.New(`^[A-Za-z_]\w*$`)
	ourSecrets   = []string{"SLACK_BOT_TOKEN", "SLACK_APP_TOKEN"}
)

func parseServers(
	faults *strictyaml.Faults,
	entries map[string]strictyaml.Located[serverEntry],
	env func(string) string,
) []Server {
	var all []Server
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		entry := entries[name].Value
		line := entries[name].Line
		if fault := entry.fault(name); fault != "" {
			faults.Addf(line, "mcp_servers: %s %s", name, fault)
		}

		s := Server{
			Name:       name,
			Command:    entry.Command,
			Env:        []string{},
			URL:        entry.URL,
			ReadTools:  entry.ReadTools,
			WriteTools: entry.WriteTools,
			ForMembers: entry.Members,
		}
		for _, variable := range entry.Env {
			value := env(variable)
			if IsPostgres(value) && value == env("PRODSEC_DB") {
				faults.Addf(line, "mcp_servers: %s may not be given the address of prodsec's own database", name)
			} else if value != "" {
				s.Env = append(s.Env, variable+"="+value)
			}
		}
		if entry.TokenEnv != "" {
			s.Token = env(entry.TokenEnv)
		}
		all = append(all, s)
	}
	return all
}

// fault says what is wrong with the entry, in words that follow its name. It is empty if nothing is.
func (e serverEntry) fault(name string) string {
	variables := slices.Clone(e.Env)
	variables = append(variables, e.TokenEnv)
	variables = slices.DeleteFunc(variables, func(v string) bool { return v == "" })
	isWriteTool := func(tool string) bool { return slices.Contains(e.WriteTools, tool) }
	isMalformed := func(variable string) bool { return !variableName.MatchString(variable) }
	isOurSecret := func(variable string) bool { return slices.Contains(ourSecrets, strings.ToUpper(variable)) }

	switch {
	case !serverName.MatchString(name):
		return "must be named with lower-case letters and digits, and single hyphens or underscores between them"
	case (len(e.Command) == 0) == (e.URL == ""):
		return "needs either a command or a url"
	case e.URL != "" && !isHTTPWithoutUser(e.URL):
		return "needs an http or https url with no password in it"
	case e.URL != "" && len(e.Env) > 0:
		return "has a url, so env does nothing; token_env names the variable with its bearer token"
	case len(e.ReadTools)+len(e.WriteTools) == 0:
		return "lists no tool; name them under read_tools or write_tools"
	case slices.ContainsFunc(e.ReadTools, isWriteTool):
		return "lists a tool as both reading and writing"
	case slices.ContainsFunc(variables, isMalformed):
		return "must give only the names of variables; their values go in .env"
	case slices.ContainsFunc(variables, isOurSecret):
		return "may not be given prodsec's own tokens"
	default:
		return ""
	}
}

func isHTTPWithoutUser(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	return u.User == nil && (u.Scheme == "http" || u.Scheme == "https")
}
