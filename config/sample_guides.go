package config

import "embed"

//go:embed guides/*.md
var guides embed.FS

// SampleGuides yields the name and the text of each guide of a fictional security team.
func SampleGuides(yield func(name string, text []byte) bool) {
	entries, _ := guides.ReadDir("guides") // embedded files can always be read
	for _, entry := range entries {
		text, _ := guides.ReadFile("guides/" + entry.Name())
		if !yield(entry.Name(), text) {
			return
		}
	}
}
