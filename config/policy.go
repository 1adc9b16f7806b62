package config

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/rules/spell"
)

const defaultPack = "default"

var (
	//go:embed packs/*.yaml
	packs embed.FS

	// DefaultPolicy is the policy in force when there is no policy file.
	//go:embed packs/default.yaml
	DefaultPolicy []byte
)

// Packs names the policies that are built in.
func Packs() []string {
	names, _ := fs.Glob(packs, "packs/*.yaml") // the pattern is well formed
	for i, name := range names {
		names[i] = strings.TrimSuffix(filepath.Base(name), ".yaml")
	}
	return names
}

// ReadPack returns a pack's text.
func ReadPack(name string) ([]byte, error) {
	text, err := packs.ReadFile("packs/" + name + ".yaml")
	if err != nil {
		return nil, fmt.Errorf("there is no such pack; %s (a file's name needs its .yaml)", spell.Hint(name, Packs()))
	}
	return text, nil
}

// readPolicyFile reads at most one byte over the size limit. The decoder reports a file that is too large.
func readPolicyFile(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New(path + " is not a file")
	}
	return readLimited(path)
}

// A PolicySource is a policy's first file, read but not yet loaded.
type PolicySource struct {
	Name string
	Text []byte
	dir  string
}

// OpenPolicy reads the file at path from dir or, if there is none, the pack of that name.
func OpenPolicy(dir, path string) (PolicySource, error) {
	source, err := openPolicyFile(Resolve(dir, path))
	if errors.Is(err, fs.ErrNotExist) && slices.Contains(Packs(), path) {
		return openPack(path)
	}
	if err != nil {
		return PolicySource{}, err
	}
	return source, nil
}

func openPack(name string) (PolicySource, error) {
	text, err := ReadPack(name)
	if err != nil {
		return PolicySource{}, err
	}
	return PolicySource{Name: name, Text: text}, nil
}

func openPolicyFile(path string) (PolicySource, error) {
	text, err := readPolicyFile(path)
	if err != nil {
		return PolicySource{}, fmt.Errorf("read policy: %w", err)
	}
	name := filepath.Base(path)
	if rules.IsPack(name) {
		name = "./" + name
	}
	return PolicySource{Name: name, Text: text, dir: filepath.Dir(path)}, nil
}

// Load loads the policy, with the packs and files that it includes.
func (s PolicySource) Load() (*rules.Policy, error) {
	return rules.LoadPolicy(s.Name, s.Text, func(name string) ([]byte, error) {
		if rules.IsPack(name) {
			return ReadPack(name)
		}
		return readPolicyFile(Resolve(s.dir, filepath.FromSlash(name)))
	})
}

// PolicySource reads the configured policy's first file.
func (c Config) PolicySource() (PolicySource, error) {
	if c.PolicyPath == "" {
		return PolicySource{Name: defaultPack, Text: DefaultPolicy}, nil
	}
	return openPolicyFile(c.PolicyPath)
}

// Policy loads the configured policy from its files, as they are now.
func (c Config) Policy() (*rules.Policy, error) {
	source, err := c.PolicySource()
	if err != nil {
		return nil, err
	}
	return source.Load()
}

// FindPolicy uses the policy.yaml in dir, if there is one and no policy file is set yet.
func (c *Config) FindPolicy(dir string) {
	if c.PolicyPath != "" {
		return
	}
	path := Resolve(dir, PolicyFile)
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		c.PolicyPath = path
	}
}
