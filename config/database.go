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

// Printable is a database's address with no password in it.
func Printable(address string) string {
	if !IsPostgres(address) {
		return address
	}
	u, err := url.Parse(address)
	if err != nil || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") { // punctuation in a password has split it wrongly
		return "postgres://…"
	}
	return u.Scheme + "://" + u.Host + u.Path
}

// findDatabase prefers the variable, whose path is from dir, to the settings file's key, whose path is from home.
func findDatabase(dir, variable, home, key string) (string, error) {
	address := cmp.Or(variable, key)
	if u, err := url.Parse(key); IsPostgres(key) && (err != nil || hasPassword(u)) {
		return "", errors.New("a database's password never goes in the settings file; put the URL in PRODSEC_DB")
	}
	switch {
	case IsPostgres(address):
		return address, nil
	case strings.Contains(address, "://"), strings.HasPrefix(strings.ToLower(address), "postgres") && strings.Contains(address, ":"), strings.Contains(address, "host=") || strings.Contains(address, "dbname="):
		return "", errors.New("the database must be the path of a SQLite file, or a postgres:// URL")
	default:
		return cmp.Or(Resolve(dir, variable), Resolve(home, key), Resolve(dir, "prodsec.db")), nil
	}
}

func hasPassword(u *url.URL) bool {
	_, set := u.User.Password()
	return set || u.Query().Has("password")
}
