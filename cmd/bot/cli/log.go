package cli

import (
	"io"
	"log/slog"
	"regexp"
	"strings"

	"prodsec/config"
	"prodsec/rules/secret"
)

// newLog is structured, and holds no secret. No caller may give it a message's text.
func newLog(to io.Writer, c config.Config) *slog.Logger {
	mask := masker(c)
	return slog.New(slog.NewTextHandler(to, &slog.HandlerOptions{ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if kind := a.Value.Kind(); a.Key != slog.LevelKey && (kind == slog.KindString || kind == slog.KindAny) {
			a.Value = slog.StringValue(mask(a.Value.String()))
		}
		return a
	}}))
}

// masker hides the configured tokens and whatever looks like a secret, since an error may quote what another program said.
func masker(c config.Config) func(string) string {
	tokens := []string{c.Slack.BotToken, c.Slack.AppToken}
	for _, server := range c.Servers {
		tokens = append(tokens, server.Token)
		for _, variable := range server.Env {
			if name, value, _ := strings.Cut(variable, "="); secretName.MatchString(name) {
				tokens = append(tokens, value)
			}
		}
	}
	var pairs []string
	for _, token := range tokens {
		if token != "" {
			pairs = append(pairs, token, secret.Masked)
		}
	}
	known := strings.NewReplacer(pairs...)
	return func(text string) string {
		text = known.Replace(text)
		return secret.Mask(text, secret.Find(text))
	}
}

var secretName = regexp.MustCompile(`(?i)token|secret|pass|key`)
