package httpapi

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// parseQuery accepts only the allowed parameters, each once and with a value.
// It is strict because a typo in a pipeline's gate would otherwise let a build through.
func parseQuery(r *http.Request, allowed ...string) (url.Values, error) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, badQuery(allowed)
	}
	for name, values := range query {
		if !slices.Contains(allowed, name) || len(values) > 1 || values[0] == "" {
			return nil, badQuery(allowed)
		}
	}
	return query, nil
}

// intParameter returns 0 if the parameter is not given.
func intParameter(query url.Values, name string) (int, error) {
	if !query.Has(name) {
		return 0, nil
	}
	n, err := strconv.Atoi(query.Get(name))
	if err != nil {
		return 0, badParameter(name + " must be a whole number.")
	}
	return n, nil
}

// boolParameter returns false if the parameter is not given.
func boolParameter(query url.Values, name string) (bool, error) {
	if !query.Has(name) {
		return false, nil
	}
	value, err := strconv.ParseBool(query.Get(name))
	if err != nil {
		return false, badParameter(name + " must be true or false.")
	}
	return value, nil
}

func badQuery(allowed []string) *apiError {
	return badParameter("The parameters, each given once and with a value, are: " + strings.Join(allowed, ", ") + ".")
}

func badParameter(message string) *apiError {
	return newError(http.StatusBadRequest, "invalid", message)
}
