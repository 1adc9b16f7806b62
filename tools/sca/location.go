package sca

import (
	"errors"
	"net/url"
	"path/filepath"
	"strings"
)

// isAddress reports whether a location is a URL. Any other location is the path of a folder or a file.
func isAddress(location string) bool { return strings.Contains(location, "://") }

// parseAddress returns an error that does not quote the address, because that may hold a token.
func parseAddress(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return nil, errors.New("an address must be a URL that begins with https:// or http://")
	}
	return u, nil
}

// redactLocation returns what may be shown of a location. Of an address that is only the scheme and the host,
// because the path may hold a token too.
func redactLocation(location string) string {
	if !isAddress(location) {
		return location
	}
	u, err := parseAddress(location)
	if err != nil {
		return "a mirror"
	}
	if strings.Trim(u.Path, "/") != "" {
		return u.Scheme + "://" + u.Host + "/…"
	}
	return u.Scheme + "://" + u.Host
}

// storableLocation returns a location in the form that is stored for later syncs: an absolute path, or an address
// without its password and its query. lostSecret reports whether the address had either.
func storableLocation(location string) (stored string, lostSecret bool, err error) {
	if location == "" {
		return "", false, nil
	}
	if !isAddress(location) {
		absolute, err := filepath.Abs(location)
		return absolute, false, err
	}

	u, err := parseAddress(location)
	if err != nil {
		return "", false, err
	}
	lostSecret = u.User != nil || u.RawQuery != ""
	u.User = nil
	u.RawQuery = ""
	u.Fragment = ""
	return u.String(), lostSecret, nil
}
