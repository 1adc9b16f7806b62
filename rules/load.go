package rules

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"prodsec/rules/strictyaml"
)

const maxFiles = 50

// A Source is one file of a policy. Its name is its path from the first one's folder, or a pack's name.
type Source struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// A Reader returns the content of an included file or pack. Its error is shown to the policy's author.
type Reader func(name string) ([]byte, error)

// IsPack reports whether an included name is a pack's, not a file's.
func IsPack(name string) bool { return !strings.ContainsAny(name, `./\`) }

// LoadPolicy reads a policy file and all that it includes. The error is a
// [strictyaml.List] of every fault, each with its file and line.
func LoadPolicy(name string, text []byte, read Reader) (*Policy, error) {
	return loadEdition(currentEdition, name, text, read)
}

func loadEdition(e edition, name string, text []byte, read Reader) (*Policy, error) {
	b := newBuilder(e, read)
	b.load(name, text, nil)
	if !b.incomplete {
		b.build()
	}
	if err := b.Err(); err != nil {
		return nil, err
	}
	return b.policy, nil
}

// A part is one decoded file.
type part struct {
	policyFile
	name string
	// includes holds the files that it includes, directly or not.
	includes map[string]bool
}

// load adds a file after those that it includes. chain is the files whose includes led to it.
func (b *builder) load(name string, text []byte, chain []string) *part {
	p := &part{name: name, includes: map[string]bool{}}
	b.File = name
	complete := b.Decode(text, &p.policyFile)
	if !complete {
		b.incomplete = true
	}
	b.policy.Sources = append(b.policy.Sources, Source{Name: name, Text: strictyaml.Text(text)})

	chain = append(chain, name)
	for _, entry := range p.Include {
		included, err := b.include(entry.Value, chain)
		if err != nil {
			b.Addf(entry.Line, "cannot include %s: %v", entry.Value, err)
			b.incomplete = true // building without the file would report many false faults
			continue
		}
		b.File = name // loading the included file changed it
		p.includes[included.name] = true
		maps.Copy(p.includes, included.includes)
	}

	b.parts = append(b.parts, p)
	return p
}

// include loads a file or pack that the last file of chain names, unless it is loaded already.
func (b *builder) include(name string, chain []string) (*part, error) {
	name = resolveInclude(chain[len(chain)-1], name)
	if slices.Contains(chain, name) {
		cycle := strings.Join(append(chain, name), " includes ")
		return nil, errors.New("the includes go round in a circle: " + cycle)
	}
	if i := slices.IndexFunc(b.parts, func(p *part) bool { return p.name == name }); i >= 0 {
		return b.parts[i], nil
	}
	if len(b.policy.Sources) >= maxFiles {
		return nil, errors.New("a policy may have at most 50 files; do the includes go round in a circle?")
	}

	text, err := b.read(name)
	if err != nil {
		return nil, err
	}
	return b.load(name, text, chain), nil
}

// resolveInclude returns the [Source] name of something that the file from includes.
func resolveInclude(from, name string) string {
	name = strings.ReplaceAll(name, `\`, "/")
	if IsPack(name) || path.IsAbs(name) {
		return name
	}
	name = path.Join(path.Dir(from), name)
	if IsPack(name) {
		return "./" + name // it is a file, so it must not look like a pack
	}
	return name
}
