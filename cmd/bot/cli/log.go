package cli

import (
	"io"
	"log/slog"
	"strings"

	"prodsec/config"
	"prodsec/rules/lazyregexp"
	"prodsec/rules/secret"
)

// secretVariable matches the name of an environment variable whose value is probably a secret.
var secretVariable = lazyregexp.New(`(?i)token|secret|pass|key`)

// newLog returns a structured logger that masks secrets. Never log the text of a user's message.
func newLog(out io.Writer, cfg config.Config) *slog.Logger {
	mask := newMasker(cfg)
	maskAttr := func(_ []string, attr slog.Attr) slog.Attr {
		kind := attr.Value.Kind()
		isText := kind == slog.KindString || kind == slog.KindAny
		if isText && attr.Key != slog.LevelKey {
			attr.Value = slog.StringValue(mask(attr.Value.String()))
		}
		return attr
	}
	return slog.New(slog.NewTextHandler(out, &slog.HandlerOptions{ReplaceAttr: maskAttr}))
}

// newMasker returns a function that hides the configured secrets, and anything else that looks like one.
// It is needed because an error may quote what another program said.
func newMasker(cfg config.Config) func(string) string {
	var pairs []string
	for _, value := range configuredSecrets(cfg) {
		if value != "" {
			pairs = append(pairs, value, secret.Masked)
		}
	}
	replacer := strings.NewReplacer(pairs...)

	return func(text string) string {
		text = replacer.Replace(text)
		return secret.Mask(text, secret.Find(text))
	}
}

func configuredSecrets(cfg config.Config) []string {
	secrets := []string{cfg.Slack.BotToken, cfg.Slack.AppToken}
	for _, server := range cfg.Servers {
		secrets = append(secrets, server.Token)
		for _, variable := range server.Env {
			name, value, _ := strings.Cut(variable, "=")
			if secretVariable.MatchString(name) {
				secrets = append(secrets, value)
			}
		}
	}
	return secrets
}
