package config

import (
	"cmp"
	"errors"
	"net/url"
	"strings"
)

// IsPostgres reports whether a database's address is a PostgreSQL URL, and not a file's path.
func IsPostgres(address string) bool {
	return strings.HasPrefix(address, "postgres://") || strings.HasPrefix(address, "postgresql://")
}

// Printable returns a database's address with no password in it.
func Printable(address string) string {
	const hidden = "postgres://…"
	if !IsPostgres(address) {
		return address
	}
	u, err := url.Parse(address)
	if err != nil {
		return hidden
	}
	if strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
		return hidden // punctuation in the password made the URL split in the wrong place
	}
	return u.Scheme + "://" + u.Host + u.Path
}

// findDatabase returns the database's address. The variable overrides the setting.
func findDatabase(workDir, variable, settingsDir, setting string) (string, error) {
	if IsPostgres(setting) && mayHavePassword(setting) {
		return "", errors.New("a database's password never goes in the settings file; put the URL in PRODSEC_DB")
	}

	address := cmp.Or(variable, setting)
	if IsPostgres(address) {
		return address, nil
	}
	if looksLikeDSN(address) {
		return "", errors.New("the database must be the path of a SQLite file, or a postgres:// URL")
	}
	return cmp.Or(Resolve(workDir, variable), Resolve(settingsDir, setting), Resolve(workDir, "prodsec.db")), nil
}

// looksLikeDSN reports whether address is meant for a database server, and so must not become a file's name.
func looksLikeDSN(address string) bool {
	isURL := strings.Contains(address, "://")
	isMistypedURL := strings.HasPrefix(strings.ToLower(address), "postgres") && strings.Contains(address, ":")
	hasKeywords := strings.Contains(address, "host=") || strings.Contains(address, "dbname=")
	return isURL || isMistypedURL || hasKeywords
}

// mayHavePassword reports whether a URL has a password, or is too malformed to tell.
func mayHavePassword(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return true
	}
	_, set := u.User.Password()
	return set || u.Query().Has("password")
}
