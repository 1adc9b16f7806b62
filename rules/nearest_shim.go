package rules

import "prodsec/rules/spell"

// Nearest is spell.Nearest; import prodsec/rules/spell instead.
func Nearest(word string, candidates []string) []string { return spell.Nearest(word, candidates) }
